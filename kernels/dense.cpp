#include "kernels/dense.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <cblas.h>
#include <omp.h>

#include "kernels/instruction_set.hpp"
#include "kernels/tile.hpp"

namespace winnow::kernels {
namespace {

template <class Value>
double largest_of(Index count, Value value) {
  std::int64_t bits = 0;  // non-negative doubles order as their bits do
  vectorised([=, &bits] {
    std::int64_t largest = 0;
    for (Index at = 0; at < count; ++at)
      largest = std::max(largest, std::bit_cast<std::int64_t>(std::abs(value(at))));
    bits = largest;
  });
  return std::bit_cast<double>(bits);
}

}  // namespace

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
  return largest_of(values.size(), [=](Index at) { return values[at]; });
}

double subtract(const double* first, const double* second, std::span<double> out) {
  return largest_of(out.size(), [=](Index at) { return out[at] = first[at] - second[at]; });
}

}  // namespace winnow::kernels
