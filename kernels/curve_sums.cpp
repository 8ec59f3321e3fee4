#include "kernels/curve_sums.hpp"

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {

std::array<double, 5> curve_sums(const double* column, const CurveVectors& vectors, Index rows) {
  constexpr Index lanes = 8;
  std::array<double, 5> totals{};
  vectorised([&, own = vectors] {
    std::array<std::array<double, lanes>, 5> sums{};
    for (Index first = 0; first < rows; first += lanes) {
#pragma GCC unroll 5
      for (Index at = 0; at < sums.size(); ++at) {
#pragma omp simd
        for (Index lane = 0; lane < lanes; ++lane) {
          const double value = column[first + lane];
          sums[at][lane] += (at < 2 ? value : value * value) * own[at][first + lane];
        }
      }
    }
    for (Index at = 0; at < sums.size(); ++at) {
      for (const double sum : sums[at]) totals[at] += sum;
    }
  });
  return totals;
}

}  // namespace winnow::kernels
