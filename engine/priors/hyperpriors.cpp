#include "engine/priors/hyperpriors.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace winnow {
namespace {

using boost::math::digamma;

/// Boost's, because std::lgamma writes to a global.
double log_gamma(double x) { return boost::math::lgamma(x); }
double log_beta(double a, double b) { return log_gamma(a) + log_gamma(b) - log_gamma(a + b); }

/// A draw from Gamma(shape, 1), given that `value` is one; but over-relaxed. The cube root is all
/// but normal (Wilson and Hilferty), and Metropolis' rule makes up the difference.
double reflect_gamma(double value, double shape, Rng& rng) {
  // From far out, as at the start, a reflection could fail for ever.
  if (shape < 4 || rng.uniform() < 0.1) return rng.gamma(shape);
  const double centre = shape - 1.0 / 3;
  const auto excess = [=](double root) {
    return centre * (4.5 * (root - 1) * (root - 1) + 3 * std::log(root) - root * root * root);
  };
  const double root = std::cbrt(value / centre);
  const double next =
      1 + over_relaxation * (root - 1) +
      std::sqrt((1 - over_relaxation * over_relaxation) / (9 * centre)) * rng.normal();
  return next > 0 && excess(next) - excess(root) > -rng.exponential() ? centre * next * next * next
                                                                      : value;
}

}  // namespace

double InverseGammaPrior::draw(const Evidence& evidence, Rng& rng) const {
  if (fixed) return *fixed;
  // A vague prior without evidence can draw beyond the range of doubles.
  return std::min(rng.inverse_gamma(shape + evidence.count / 2, scale + evidence.squares / 2),
                  1e30);
}

double InverseGammaPrior::redraw(double variance, const Evidence& evidence, Rng& rng) const {
  if (fixed) return *fixed;
  const double rate = scale + evidence.squares / 2;
  return std::min(rate / reflect_gamma(rate / variance, shape + evidence.count / 2, rng), 1e30);
}

VarianceFactor InverseGammaPrior::factor(const Evidence& evidence) const {
  if (fixed) return {1 / *fixed, std::log(*fixed), 0};
  const double new_shape = shape + evidence.count / 2;
  const double new_scale = scale + evidence.squares / 2;
  return {new_shape / new_scale, std::log(new_scale) - digamma(new_shape),
          (new_shape - shape) * digamma(new_shape) - log_gamma(new_shape) + log_gamma(shape) +
              shape * std::log(new_scale / scale) + new_shape * (scale - new_scale) / new_scale};
}

double InverseGammaPrior::log_density(double variance) const {
  return -shape * std::log(variance) - scale / variance;
}

void Variance::start(double typical, Rng& rng) {
  value = prior.fixed.value_or(typical * std::exp(rng.normal() / 2));
}

bool Variance::try_factor(double factor, double other_ratio, Rng& rng) {
  if (prior.fixed) return false;
  if (is_inverse) factor = 1 / factor;
  const double ratio = std::exp(prior.log_density(factor * value) - prior.log_density(value));
  const bool accepted = rng.uniform() <= ratio * other_ratio;
  if (accepted) value *= factor;
  return accepted;
}

double BetaPrior::draw_odds(double in, double out, Rng& rng) const {
  if (fixed) return *fixed / (1 - *fixed);
  const double numerator = std::max(rng.gamma(included + in), 1e-100);
  return numerator / std::max(rng.gamma(excluded + out), 1e-20 * numerator);
}

double BetaPrior::redraw_odds(double odds, double in, double out, Rng& rng) const {
  if (fixed || std::min(included + in, excluded + out) < 1) return draw_odds(in, out, rng);
  // The odds are a ratio of two gammas, whose sum is independent of them.
  const double denominator = rng.gamma(included + in + excluded + out) / (1 + odds);
  const double numerator = reflect_gamma(odds * denominator, included + in, rng);
  return numerator / reflect_gamma(denominator, excluded + out, rng);
}

InclusionFactor BetaPrior::factor(double in, double out) const {
  if (fixed) {
    return {*fixed, std::log(odds_of_any(1)), in * std::log(*fixed) + out * std::log1p(-*fixed)};
  }
  return {(included + in) / (included + excluded + in + out),
          digamma(included + in) - digamma(excluded + out),
          log_beta(included + in, excluded + out) - log_beta(included, excluded)};
}

double BetaPrior::odds_of_any(Index markers) const {
  const auto count = static_cast<double>(markers);
  if (fixed) return std::expm1(-count * std::log1p(-*fixed));
  if (markers == 1) return included / excluded;
  return std::expm1(log_beta(included, excluded) - log_beta(included, excluded + count));
}

}  // namespace winnow
