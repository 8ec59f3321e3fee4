#pragma once

#include "engine/priors/hyperpriors.hpp"
#include "engine/sweep/sweeper.hpp"

namespace winnow {

/// What a rule's factors add to the lower bound.
struct SweepSums {
  /// About the residual variance: the expected number of effects; and their expected squares over
  /// their ratios, plus what their variances add to the residual's squares.
  Evidence evidence;
  /// All terms that the residual variance does not enter.
  double bound = 0;
  /// The next sweep will not use the real prior, so the ascent has not begun.
  bool is_warming_up = false;
};

/// A prior on the effects, fitted by mean-field variational Bayes. The sweep's effects are the
/// factors' means.
class VariationalRule : public Rule {
 public:
  /// Lets the markers that another fit has found start with little shrinkage.
  virtual void start_near(std::span<const Effect> /*effects*/, double /*residual_variance*/) {}
  /// Returns the grid to sweep on.
  virtual const Grid& begin_sweep(const VarianceFactor& noise) = 0;
  /// Updates the hyperparameters' factors.
  virtual SweepSums end_sweep() = 0;

  /// Adds the "statistics": each factor's |mean| / sd, given that it is included. May revise the
  /// final "effects", which are by marker too, and add "inclusions", "region_pips" and
  /// "group_pips".
  virtual void conclude(DesignAlgebra& algebra, Residual& residual, Snapshot& findings) const = 0;
  /// Appends the parameters that its Model names.
  virtual void record(std::vector<double>& /*estimates*/) const {}
  virtual void save(Snapshot& snapshot) const = 0;
  virtual void load(const Snapshot& snapshot) = 0;
};

}  // namespace winnow
