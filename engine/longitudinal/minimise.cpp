#include "engine/longitudinal/minimise.hpp"

#include <utility>

namespace winnow {

double minimise(const std::function<double(const arma::vec&)>& function, arma::vec& point,
                double tolerance, int most_steps) {
  double value = function(point);
  for (int count = 0; count < most_steps && !point.empty(); ++count) {
    const arma::mat nudges = arma::diagmat(1e-4 * arma::clamp(arma::abs(point), 1, 1e100));
    arma::vec above(point.n_elem);
    arma::vec slope(point.n_elem);
    arma::mat curvature(point.n_elem, point.n_elem);
    for (arma::uword at = 0; at < point.n_elem; ++at) {
      above[at] = function(point + nudges.col(at));
      const double below = function(point - nudges.col(at));
      slope[at] = (above[at] - below) / 2;
      curvature(at, at) = above[at] - 2 * value + below;
      for (arma::uword other = 0; other < at; ++other) {
        curvature(at, other) = curvature(other, at) =
            function(point + nudges.col(at) + nudges.col(other)) - above[at] - above[other] + value;
      }
    }
    arma::vec sizes;
    arma::mat axes;
    if (!curvature.is_finite() || !arma::eig_sym(sizes, axes, curvature)) break;
    // Where the function is flat or curves down, a step is at most 2 along each axis.
    const arma::vec along = axes.t() * slope;
    arma::vec step =
        nudges * axes * (along / (arma::max(arma::abs(sizes), arma::abs(along) / 2e4) + 1e-300));
    double next = function(point - step);
    for (int halving = 0; !(next < value) && halving < 12; ++halving)
      next = function(point - (step /= 3));
    if (!(next < value)) break;
    point -= step;
    if (std::exchange(value, next) - next < tolerance) break;
  }
  return value;
}

}  // namespace winnow
