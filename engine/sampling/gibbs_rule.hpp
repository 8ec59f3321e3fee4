#pragma once

#include "engine/likelihoods/gaussian.hpp"
#include "engine/sampling/marker_tally.hpp"
#include "engine/sweep/sweeper.hpp"

namespace winnow {

/// What a chain lends its rule for one sweep.
struct SweepContext {
  Index sweep = 0;
  Index burn_in = 0;
  double residual_variance = 1;
  Rng* rng = nullptr;
  /// Holds the sweeps so far; it is cleared when burn-in ends, after `begin_sweep`.
  MarkerTally* tally = nullptr;
  /// For learning about the markers in burn-in.
  DesignAlgebra* algebra = nullptr;
};

/// A prior on the effects, sampled by Gibbs. Effects have the prior variance of the residual,
/// times a ratio that the rule owns.
class GibbsRule : public Rule {
 public:
  /// Draws a starting point that differs from chain to chain.
  virtual void start(Rng& rng) = 0;
  /// Returns the grid to sweep on.
  virtual const Grid& begin_sweep(const SweepContext& context) = 0;
  /// Draws the hyperparameters.
  virtual EffectEvidence end_sweep(std::span<const Effect> effects) = 0;

  /// Appends the parameters that its Model names.
  virtual void record(std::vector<double>& draw) const = 0;
  virtual void save(Snapshot& snapshot) const = 0;
  virtual void load(const Snapshot& snapshot) = 0;
};

}  // namespace winnow
