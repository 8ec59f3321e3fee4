#include "engine/scan/test.hpp"

#include <numbers>

#include "engine/summaries/p_values.hpp"

namespace winnow {

Test Test::by_least_squares(double score, double norm, double squares, Index individuals,
                            Index df) {
  const double effect = score / norm;
  const double share = std::min(effect * score / squares, 1 - 1e-16);
  const double standard_error = std::sqrt(squares * (1 - share) / (static_cast<double>(df) * norm));
  const double lod = lod_of_share(share, individuals);
  return {effect,
          standard_error,
          lod,
          log10_p_of_share(share, static_cast<double>(df)),
          static_cast<double>(individuals),
          0,
          lod};
}

double lod_of_share(double share, Index individuals) {
  return -static_cast<double>(individuals) / 2 * std::log1p(-std::min(share, 1 - 1e-16)) /
         std::numbers::ln10;
}

std::span<Test> as_tests(std::span<double> numbers) {
  return {reinterpret_cast<Test*>(numbers.data()), numbers.size() / test_width};
}

}  // namespace winnow
