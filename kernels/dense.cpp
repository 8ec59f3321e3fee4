#include "kernels/dense.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <cblas.h>
#include <omp.h>

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {

void keep_blas_single_threaded() {
  openblas_set_num_threads(1);
  omp_set_num_threads(1);
}

const char* blas_core_name() { return openblas_get_corename(); }

double dot(std::span<const double> first, const double* second) {
  return cblas_ddot(static_cast<blasint>(first.size()), first.data(), 1, second, 1);
}

double sum(std::span<const double> values) {
  return cblas_dsum(static_cast<blasint>(values.size()), values.data(), 1);
}

void add_scaled(double factor, const double* from, std::span<double> to) {
  cblas_daxpy(static_cast<blasint>(to.size()), factor, from, 1, to.data(), 1);
}

double largest_magnitude(std::span<const double> values) {
  std::int64_t bits = 0;  // non-negative doubles order as their bits do
  vectorised([&] {
    std::int64_t largest = 0;
    for (const double value : values)
      largest = std::max(largest, std::bit_cast<std::int64_t>(std::abs(value)));
    bits = largest;
  });
  return std::bit_cast<double>(bits);
}

}  // namespace winnow::kernels
