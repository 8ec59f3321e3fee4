#pragma once

#include <cmath>

#include "engine/groups/group_conditional.hpp"
#include "engine/groups/group_state.hpp"
#include "engine/priors/hyperpriors.hpp"
#include "engine/priors/prior_options.hpp"

namespace winnow {

struct GroupProblem {
  const GroupLayout& layout;
  const PriorOptions& options;
  Index responses = 1;
  bool is_logistic = false;

  /// The square of the user's factor for its penalty, which so divides the slab's variance.
  double weight_of(Index group) const {
    return options.groups.weights.empty()
               ? 1
               : std::pow(options.groups.weights[layout.label(group)], 2);
  }
  double freedom() const {
    return static_cast<double>(layout.design().covariates().degrees_of_freedom());
  }
};

/// A prior under which a group has no effects, or else rows from N(0, scale^2 * covariance). It
/// brings the scales. Those of groups without effects are drawn just before they are needed, so
/// that they never hold the hyperparameters back.
class GroupRule {
 public:
  virtual ~GroupRule() = default;

  /// Of a group's being in its slab.
  virtual BetaPrior inclusion() const = 0;
  /// Set if every group is one marker with this scale; the sampler then has faster ways.
  virtual std::optional<double> common_scale() const { return {}; }

  /// Whether some markers of an active group may have no scale. It then needs `log_prior`.
  virtual bool selects_markers() const { return false; }
  /// The density of an active group's scales.
  virtual double log_prior(Index /*group*/, std::span<const double> /*scales*/) const { return 0; }
  /// From the prior.
  virtual void propose(Index group, std::span<double> scales, RandomPool& random) const = 0;
  /// For an active group that was taken out: may move its scales, and its effects with them.
  virtual void revise(Index /*group*/, std::span<double> /*scales*/,
                      GroupConditional& /*conditional*/, RandomPool& /*random*/) {}
  /// Draws the hyperparameters, and may draw the active groups' scales given their effects.
  virtual void end_sweep(GroupState& state, const Covariance& covariance, RandomPool& random) = 0;
  /// Appends the parameters that its Model names after those of every group model.
  virtual void record(std::vector<double>& draw) const = 0;

  // Monte Carlo EM, which needs these only if the rule is tuned:
  /// What EM chooses; empty if nothing.
  virtual std::span<double> tuned() { return {}; }
  /// Adds a sweep's statistics to the sums, which start empty.
  virtual void gather(const GroupState& /*state*/, std::vector<double>& /*sums*/) const {}
  /// Sets tuned(). Says whether that has reached the limit at which the slab would become the
  /// spike.
  virtual bool maximise(std::span<const double> /*sums*/, double /*sweeps*/) { return false; }

  virtual void save(Snapshot& snapshot) const = 0;
  virtual void load(const Snapshot& snapshot) = 0;
};

/// The prior that the group models share: about ten groups are expected, or up to half of few.
BetaPrior group_inclusion(const GroupProblem& problem);

}  // namespace winnow
