#pragma once

#include <span>

namespace winnow::kernels {

/// Call once, before any parallel region: BLAS must run on the calling thread, or its sums would
/// depend on the thread count. This may lower omp_get_max_threads().
void keep_blas_single_threaded();

/// The processor family whose kernels OpenBLAS chose.
const char* blas_core_name();

double dot(std::span<const double> first, const double* second);

double sum(std::span<const double> values);

/// to += factor * from
void add_scaled(double factor, const double* from, std::span<double> to);

double largest_magnitude(std::span<const double> values);

}  // namespace winnow::kernels
