#include "engine/random_pool.hpp"

#include <cmath>
#include <numbers>

namespace winnow {
namespace {

using std::numbers::pi;

/// Where Devroye's sampler changes from one series to the other.
constexpr double seam = 0.64;

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

double tail_rate(double z) { return pi * pi / 8 + z * z / 2; }

/// Of the proposal's mass beyond the seam. It falls with z.
double tail_share(double z) {
  if (z > 20) return 0;
  const double tail = pi / (2 * tail_rate(z)) * std::exp(-tail_rate(z) * seam);
  const double body = 2 * (std::exp(-z) * normal_cdf((seam * z - 1) / std::sqrt(seam)) +
                           std::exp(z) * normal_cdf(-(seam * z + 1) / std::sqrt(seam)));
  return tail / (tail + body);
}

/// A table's two neighbours nearly always settle it.
bool is_in_the_tail(double uniform, double z) {
  constexpr Index steps = 128;
  static const auto table = [] {
    std::array<double, 4 * steps + 1> shares{};
    for (Index at = 0; at < shares.size(); ++at)
      shares[at] = tail_share(static_cast<double>(at) / steps);
    return shares;
  }();
  const auto at = static_cast<Index>(std::min(z, 4.0) * steps);
  if (uniform >= table[at]) return false;
  return (at + 1 < table.size() && uniform < table[at + 1]) || uniform < tail_share(z);
}

/// By the alternating series, over its first term.
bool is_under_the_density(double uniform, double x) {
  if (uniform < 0.994) return true;  // the second term is never more
  const double decay = x <= seam ? 2 / x : pi * pi * x / 2;
  double sum = 1;
  for (int term = 1;; ++term) {
    const double size = (2 * term + 1) * std::exp(-term * (term + 1) * decay);
    sum += term % 2 == 1 ? -size : size;
    if (term % 2 == 1 ? uniform <= sum : uniform > sum) return term % 2 == 1;
  }
}

}  // namespace

/// Marsaglia and Tsang's method.
double RandomPool::gamma(double shape) {
  if (shape < 1) return gamma(shape + 1) * std::pow(uniform(), 1 / shape);
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  while (true) {
    const double x = normal();
    const double root = 1 + c * x;
    const double v = root * root * root;
    const double u = uniform();
    if (v > 0 &&
        (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v))))
      return d * v;
  }
}

/// Michael, Schucany and Haas' method, in the form that does not cancel.
double RandomPool::inverse_gaussian(double mean, double shape) {
  const double x = normal();
  const double half = mean * x * x / (2 * shape);
  const double factor = 1 + half + std::sqrt(half * (half + 2));
  return uniform() * (1 + factor) <= factor ? mean / factor : mean * factor;
}

double RandomPool::positive_normal(double mean) {
  while (mean > -0.3) {
    if (const double x = mean + normal(); x > 0) return x;
  }
  const double rate = (std::sqrt(mean * mean + 4) - mean) / 2;  // Robert's
  while (true) {
    const double x = exponential() / rate;
    if (2 * exponential() >= (x - mean - rate) * (x - mean - rate)) return x;
  }
}

/// With shape 1, below the seam.
double RandomPool::short_inverse_gaussian(double inverse_mean) {
  while (inverse_mean * seam >= 1) {
    if (const double x = inverse_gaussian(1 / inverse_mean, 1); x < seam) return x;
  }
  while (true) {
    const double step = exponential();
    if (step * step * seam > 2 * exponential()) continue;
    const double x = seam / ((1 + seam * step) * (1 + seam * step));
    if (2 * exponential() >= inverse_mean * inverse_mean * x) return x;
  }
}

/// As Polson, Scott and Windle (2013) adapt Devroye's sampler.
double RandomPool::polya_gamma(double tilt) {
  const double z = std::abs(tilt) / 2;
  while (true) {
    const double x = is_in_the_tail(uniform(), z) ? seam + exponential() / tail_rate(z)
                                                  : short_inverse_gaussian(z);
    if (is_under_the_density(uniform(), x)) return x / 4;
  }
}

double log_normal_cdf(double x) {
  if (x > -30) return std::log(normal_cdf(x));
  const double inverse = 1 / (x * x);
  return -x * x / 2 - std::log(-x * std::sqrt(2 * pi)) + std::log1p(inverse * (3 * inverse - 1));
}

}  // namespace winnow
