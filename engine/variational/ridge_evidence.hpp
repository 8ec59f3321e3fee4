#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/priors/prior_options.hpp"

namespace winnow {

InverseGammaPrior ridge_prior(const PriorOptions& options, const Design& design);

/// Ridge regression's variance ratio v from its exact evidence, with the effects integrated out.
/// Mean-field variational Bayes ignores linkage there, and would shrink far too much.
///
/// With K = X X', the evidence needs y'(I + v K)^-1 y and ln|I + v K|. One run of conjugate
/// gradients gives a quadratic form at every v, by Gauss quadrature; the determinant is the mean of
/// such forms over random signs. K is never formed.
class RidgeEvidence {
 public:
  RidgeEvidence(const Design& design, Residual trait, const PriorOptions& options,
                InverseGammaPrior noise_prior);

  bool is_complete() const { return ratio_prior_.fixed || runs_ > probes_; }
  /// One run. Collective over the team.
  void advance(DesignAlgebra& algebra);

  /// The posterior's geometric mean.
  double ratio() const;
  /// The posterior mean at that ratio. Collective over the team.
  std::vector<Effect> effects(DesignAlgebra& algebra) const;

  Snapshot save() const;
  void load(const Snapshot& snapshot);

 private:
  Residual trait_;
  InverseGammaPrior ratio_prior_;
  InverseGammaPrior noise_prior_;
  double freedom_;
  double reference_;  ///< the runs converge at this ratio, and so serve all smaller ones
  Index probes_;
  Index runs_ = 0;
  std::vector<double> ratios_;  ///< a logarithmic grid
  std::vector<double> squares_;
  std::vector<double> log_determinants_;
};

}  // namespace winnow
