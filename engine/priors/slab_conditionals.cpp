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
  slab_ = slab;
  residual_variance_ = residual_variance;
  forget();
  for (auto* array :
       {&prior_odds_, &null_odds_, &inverse_precision_, &means_, &exponents_, &odds_}) {
    array->resize(std::max(array->size(), window.size() + Window::padding));
  }
  kernels::vectorised(
      [=, this, size = window.size(), norms = window.norms(), markers = window.markers()] {
#pragma omp simd
        for (Index at = 0; at < size; ++at) prior_odds_[at] = norms[at] > 0 ? prior_odds : 0;
        for (Index at = 0; rates != nullptr && at < size; ++at)
          prior_odds_[at] /= rates->rate(markers[at]);
#pragma omp simd
        for (Index at = 0; at < size; ++at) {
          const double shrinkage = 1 / (1 + slab * norms[at]);
          null_odds_[at] = prior_odds_[at] * std::sqrt(shrinkage);
          inverse_precision_[at] = slab * shrinkage;
        }
      });
}

inline void SlabConditionals::set_odds(Index position, double mean, double exponent) {
  means_[position] = mean;
  exponents_[position] = exponent;
  odds_[position] = null_odds_[position] *
                    kernels::bounded_exp(exponent < largest_exponent ? exponent : largest_exponent);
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
      set_odds(at, mean, score * mean * half_precision);
    }
  });
}

void SlabConditionals::integrate_out(const CollapsedSlab& set, Positions positions) {
  kernels::vectorised(
      [this, positions, marks = set.marks(), pivots = set.pivots(), fits = set.fits()] {
        const double half_precision = 0.5 / residual_variance_;
        const double ridge = 1 / slab_;
#pragma omp simd
        for (Index at = positions.first; at < positions.last; ++at) {
          const bool is_member = marks[at] != 0;
          const double inverse = 1 / (is_member || pivots[at] > ridge ? pivots[at] : ridge);
          const double mean = is_member ? fits[at] : fits[at] * inverse;
          inverse_precision_[at] = is_member ? -pivots[at] : inverse;
          null_odds_[at] = prior_odds_[at] * std::sqrt(ridge * inverse_precision_[at]);
          set_odds(at, mean, fits[at] * fits[at] * std::abs(inverse) * half_precision);
        }
      });
}

double SlabConditionals::rescale(Positions positions, const double* marks) {
  double top = 0;
  for (Index at = positions.first; at < positions.last; ++at) {
    top = std::max(top, marks[at] == 0 && null_odds_[at] > 0 ? exponents_[at] : 0);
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

}  // namespace winnow
