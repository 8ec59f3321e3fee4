#pragma once

#include <span>

#include "kernels/tile.hpp"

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
/// out = first - second. Returns its largest magnitude.
double subtract(const double* first, const double* second, std::span<double> out);
/// The same for their product, entry by entry.
double multiply(const double* first, const double* second, std::span<double> out);

// For vectors that are often too short to be worth a call:
inline constexpr Index least_worth_a_call = 20;

inline double dot_of_any_length(const double* first, const double* second, Index count) {
  if (count >= least_worth_a_call) return dot({first, count}, second);
  double sum = 0;
  for (Index at = 0; at < count; ++at) sum += first[at] * second[at];
  return sum;
}

inline void add_scaled_of_any_length(double factor, const double* from, double* to, Index count) {
  if (count >= least_worth_a_call) return add_scaled(factor, from, {to, count});
  for (Index at = 0; at < count; ++at) to[at] += factor * from[at];
}

}  // namespace winnow::kernels
