#include "engine/likelihoods/stretch.hpp"

#include <cmath>

namespace winnow {

double draw_stretch(const Design& design, const Residual& fitted, const Residual& residual,
                    double residual_variance, Variance& scale, Rng& rng) {
  const double squares = design.dot(fitted, fitted);
  if (squares < 1e-6 * residual_variance) return 1;  // it would stretch rounding errors
  // The proposal is the likelihood, over-relaxed; 1 / c is the invariant measure of factors.
  const double factor =
      1 + (1 - over_relaxation) * design.dot(fitted, residual) / squares +
      std::sqrt((1 - over_relaxation * over_relaxation) * residual_variance / squares) *
          rng.normal();
  return factor > 0 && scale.try_factor(factor * factor, 1 / factor, rng) ? factor : 1;
}

}  // namespace winnow
