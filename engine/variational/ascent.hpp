#pragma once

#include "engine/fitting/analysis.hpp"
#include "engine/variational/variational_rule.hpp"

namespace winnow {

/// Coordinate ascent on the lower bound, from one starting point.
class Ascent {
 public:
  /// It has converged when a sweep gains less.
  static constexpr double tolerance = 1e-4;

  struct Part {
    std::unique_ptr<VariationalRule> rule;
    std::vector<Effect> effects{};
  };

  /// Starts from no effects, with a part for each Analysis. `trait` is the response.
  Ascent(Analyses& analyses, std::vector<Part> parts, Residual trait, InverseGammaPrior noise_prior,
         Index most_sweeps);
  /// At these effects of the markers. Collective over the team.
  void start_at(std::vector<Effect> effects, Index worker);
  /// At the other's effects, which are spared from shrinkage.
  void start_near(const Ascent& other, Index worker);
  void advance(Index worker);
  /// The lower bound after each sweep.
  const std::vector<double>& bounds() const { return bounds_; }
  bool has_converged() const;
  bool has_ended() const { return has_converged() || bounds_.size() >= most_sweeps_; }

  std::span<const Part> parts() const { return parts_; }
  const Residual& residual() const { return residual_; }
  double residual_variance() const { return 1 / noise_.mean_inverse; }

  Snapshot save() const;
  void load(const Snapshot& snapshot);

 private:
  void start(Index worker);

  Analyses& analyses_;
  std::vector<Part> parts_;
  Residual residual_;
  InverseGammaPrior noise_prior_;
  Index most_sweeps_;
  VarianceFactor noise_;
  std::vector<double> bounds_;
};

}  // namespace winnow
