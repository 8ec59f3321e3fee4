#pragma once

#include "engine/priors/collapsed_slab.hpp"
#include "engine/sampling/marker_tally.hpp"
#include "engine/sampling/visit_rates.hpp"
#include "engine/sweep/window.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {

/// Under a spike and a normal slab, each visited marker's full conditional with its own effect
/// integrated out. They are computed a vector at a time, as they are needed.
class SlabConditionals {
 public:
  /// `slab` is the slab's variance over the residual's. Null `rates` are all 1.
  void open(const Window& window, const VisitRates* rates, double prior_odds, double slab,
            double residual_variance);

  /// After a change of any effect.
  void forget() { known_until_ = 0; }
  /// Makes the rest valid at these positions.
  void require(Positions positions);
  /// Or else with the effects of the set's members integrated out too. The positions are the set's,
  /// and cannot be required afterwards.
  void integrate_out(const CollapsedSlab& set, Positions positions);

  /// Of inclusion against exclusion.
  const double* odds() const { return odds_.data(); }
  /// Where the odds of markers without a mark were too large to hold, restores their ratios by
  /// scaling them all down. Returns the factor.
  double rescale(Positions positions, const double* marks);

  double draw_effect(Index position, Rng& rng) const;

  /// Adds `probability(position, odds)` of inclusion, and the moments of the effect that follow.
  /// `out` starts at the first of the positions.
  template <class Probability>
  void credit(Positions positions, MarkerEstimates::Pointers out, Probability probability) const {
    kernels::vectorised([=, this, noise = residual_variance_] {
#pragma omp simd
      for (Index at = positions.first; at < positions.last; ++at) {
        const double share = probability(at, odds_[at]);
        const double mean = means_[at];
        const double square = mean * mean + noise * inverse_precision_[at];
        out.inclusions[at - positions.first] += share;
        out.effects[at - positions.first] += share * mean;
        out.squares[at - positions.first] += share * square;
      }
    });
  }

 private:
  void set_odds(Index position, double mean, double exponent);

  const Window* window_ = nullptr;
  double slab_ = 1;
  double residual_variance_ = 1;
  Index known_until_ = 0;
  std::vector<double> prior_odds_;  ///< divided by the visit rate
  std::vector<double> null_odds_;   ///< at a score of zero
  std::vector<double> inverse_precision_;
  std::vector<double> means_;
  std::vector<double> exponents_;
  std::vector<double> odds_;
};

}  // namespace winnow
