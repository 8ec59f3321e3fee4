#pragma once

#include "engine/variational/variational_rule.hpp"

namespace winnow {

/// Coordinate ascent on the lower bound, from one starting point.
class Ascent {
 public:
  /// It has converged when a sweep gains less.
  static constexpr double tolerance = 1e-4;

  /// Starts from no effects. `trait` is the response.
  Ascent(std::unique_ptr<VariationalRule> rule, Residual trait, InverseGammaPrior noise_prior,
         Index most_sweeps);
  /// Collective over the team.
  void start_at(std::vector<Effect> effects, DesignAlgebra& algebra);
  /// The same, with the other's effects spared from shrinkage.
  void start_near(const Ascent& other, DesignAlgebra& algebra);

  void advance(Sweeper& sweeper);
  /// The lower bound after each sweep.
  const std::vector<double>& bounds() const { return bounds_; }
  bool has_converged() const;
  bool has_ended() const { return has_converged() || bounds_.size() >= most_sweeps_; }

  const VariationalRule& rule() const { return *rule_; }
  const std::vector<Effect>& effects() const { return effects_; }
  const Residual& residual() const { return residual_; }
  double residual_variance() const { return 1 / noise_.mean_inverse; }

  Snapshot save() const;
  void load(const Snapshot& snapshot);

 private:
  std::unique_ptr<VariationalRule> rule_;
  Residual residual_;
  InverseGammaPrior noise_prior_;
  Index most_sweeps_;
  VarianceFactor noise_;
  std::vector<Effect> effects_;
  std::vector<double> bounds_;
};

}  // namespace winnow
