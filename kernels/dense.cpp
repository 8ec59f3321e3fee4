#include "kernels/dense.hpp"

#include <algorithm>
#include <cmath>

#include <cblas.h>
#include <omp.h>

#include "kernels/instruction_set.hpp"
#include "kernels/tile.hpp"

namespace winnow::kernels {
namespace {

template <class Value>
double largest_of(Index count, Value value) {
  constexpr Index lanes = 16;
  std::array<double, lanes> found{};
  vectorised([=, &found] {
    std::array<double, lanes> largest{};
    const auto take = [&largest, value](Index at, Index lane) {
      const double size = std::abs(value(at));
      largest[lane] = size > largest[lane] ? size : largest[lane];
    };
    Index first = 0;
    for (; first + lanes <= count; first += lanes) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane) take(first + lane, lane);
    }
    for (; first < count; ++first) take(first, 0);
    found = largest;
  });
  return std::ranges::max(found);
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
  return largest_of(out.size(),
                    [=, to = out.data()](Index at) { return to[at] = first[at] - second[at]; });
}

double multiply(const double* first, const double* second, std::span<double> out) {
  return largest_of(out.size(),
                    [=, to = out.data()](Index at) { return to[at] = first[at] * second[at]; });
}

}  // namespace winnow::kernels
