#include "engine/summaries/single_markers.hpp"

#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

std::vector<double> log10_bayes_factors_alone(DesignAlgebra& algebra, const Response& response) {
  constexpr double vague = 0.01;  // the shape and scale of the residual variance's prior
  const Design& design = algebra.design();
  const auto freedom = static_cast<double>(design.covariates().degrees_of_freedom());
  Residual trait = design.residual_of(response.values);
  std::vector<double> factors = algebra.score_all(trait);
  kernels::for_each(
      factors.size(), [=, values = factors.data(), norms = design.norms().data()](Index at) {
        const auto log_factor = [&](double ratio) {
          const double inflation = 1 + ratio * norms[at];
          const double explained =
              ratio * values[at] * values[at] / (inflation * (2 * vague + freedom));
          return -kernels::positive_log(inflation) / 2 -
                 (vague + freedom / 2) * kernels::positive_log(1 - explained);
        };
        const std::array logs{log_factor(0.01), log_factor(0.04), log_factor(0.16)};
        const double top = std::ranges::max(logs);
        const auto relative = [=](double log) {
          return kernels::bounded_exp(std::max(log - top, -600.0));
        };
        const double mean = (relative(logs[0]) + relative(logs[1]) + relative(logs[2])) / 3;
        values[at] = (top + kernels::positive_log(mean)) / std::numbers::ln10;
      });
  return factors;
}

}  // namespace winnow
