#include "engine/scan/test.hpp"

#include <numbers>

#include "engine/summaries/p_values.hpp"

namespace winnow {

Test Test::by_least_squares(double score, double norm, double squares, Index individuals,
                            Index df) {
  const double effect = score / norm;
  const double share = std::min(effect * score / squares, 1 - 1e-16);
  const double standard_error = std::sqrt(squares * (1 - share) / (static_cast<double>(df) * norm));
  const auto count = static_cast<double>(individuals);
  return {effect, standard_error, -count / 2 * std::log1p(-share) / std::numbers::ln10,
          log10_p_of_share(share, static_cast<double>(df)), count};
}

std::span<Test> as_tests(std::span<double> numbers) {
  return {reinterpret_cast<Test*>(numbers.data()), numbers.size() / test_width};
}

}  // namespace winnow
