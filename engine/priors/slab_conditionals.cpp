#include "engine/priors/slab_conditionals.hpp"

#include <cmath>

#include "kernels/elementary.hpp"

namespace winnow {
namespace {

/// Odds are computed up to e^600, which no uniform draw can tell from infinity.
constexpr double largest_exponent = 600;

}  // namespace

void SlabConditionals::open(const Window& window, const VisitRates* rates, double prior_odds,
                            double slab, double residual_variance) {
  window_ = &window;
  residual_variance_ = residual_variance;
  forget();
  for (auto* array : {&null_odds_, &inverse_precision_, &means_, &exponents_, &odds_}) {
    array->resize(std::max(array->size(), window.size() + Window::padding));
  }
  kernels::vectorised([=, this, size = window.size(), norms = window.norms()] {
#pragma omp simd
    for (Index at = 0; at < size; ++at) {
      const double shrinkage = 1 / (1 + slab * norms[at]);
      null_odds_[at] = norms[at] > 0 ? prior_odds * std::sqrt(shrinkage) : 0;
      inverse_precision_[at] = slab * shrinkage;
    }
  });
  for (Index at = 0; rates != nullptr && at < window.size(); ++at) {
    null_odds_[at] /= rates->rate(window.markers()[at]);
  }
}

void SlabConditionals::require(Positions positions) {
  if (positions.last <= known_until_) return;
  const Index first = std::max(positions.first, known_until_);
  known_until_ = first + round_up(positions.last - first, Window::padding);
  kernels::vectorised([this, first, last = known_until_] {
    const double* scores = window_->scores();
    const double* norms = window_->norms();
    const double* effects = window_->effects();
    const double half_precision = 0.5 / residual_variance_;
#pragma omp simd
    for (Index at = first; at < last; ++at) {
      const double score = scores[at] + norms[at] * effects[at];
      const double mean = score * inverse_precision_[at];
      const double exponent = score * mean * half_precision;
      means_[at] = mean;
      exponents_[at] = exponent;
      odds_[at] = null_odds_[at] *
                  kernels::bounded_exp(exponent < largest_exponent ? exponent : largest_exponent);
    }
  });
}

double SlabConditionals::rescale(Positions positions) {
  const double* effects = window_->effects();
  double top = 0;
  for (Index at = positions.first; at < positions.last; ++at) {
    top = std::max(top, effects[at] == 0 && null_odds_[at] > 0 ? exponents_[at] : 0);
  }
  if (top <= largest_exponent) return 1;
  for (Index at = positions.first; at < positions.last; ++at) {
    odds_[at] = null_odds_[at] * std::exp(std::min(exponents_[at] - top, 0.0));
  }
  return std::exp(-top);
}

double SlabConditionals::draw_effect(Index position, Rng& rng) const {
  // The deviate takes the mean's sign, so that swapping alleles mirrors a chain draw for draw.
  const double sd = std::sqrt(residual_variance_ * inverse_precision_[position]);
  return means_[position] + std::copysign(sd, means_[position]) * rng.normal();
}

double SlabConditionals::reflect_effect(Index position, double effect, Rng& rng) const {
  constexpr double correlation = -0.9;
  const double mean = means_[position];
  return mean + correlation * (effect - mean) +
         std::sqrt(1 - correlation * correlation) * (draw_effect(position, rng) - mean);
}

}  // namespace winnow
