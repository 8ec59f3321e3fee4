#pragma once

#include "engine/priors/hyperpriors.hpp"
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
  virtual void start(Rng& /*rng*/) {}
  /// Returns the grid to sweep on.
  virtual const Grid& begin_sweep(const SweepContext& context) = 0;
  /// Draws the hyperparameters. Returns what the effects tell about the residual variance.
  virtual Evidence end_sweep(std::span<const Effect> effects) = 0;

  /// A hyperparameter by which all the ratios can be multiplied after a sweep, if there is one.
  virtual Variance* scale() { return nullptr; }
  /// Those of the effects that make their regions QTL.
  virtual std::span<const Effect> qtl(std::span<const Effect> effects) const { return effects; }

  /// Appends the parameters that its Model names.
  virtual void record(std::vector<double>& /*draw*/) const {}
  virtual void save(Snapshot& /*snapshot*/) const {}
  virtual void load(const Snapshot& /*snapshot*/) {}
};

}  // namespace winnow
