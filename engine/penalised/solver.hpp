#pragma once

#include "engine/penalised/descent.hpp"
#include "engine/penalised/ridge_predictor.hpp"
#include "engine/penalised/watch.hpp"

namespace winnow {

/// Minimises loss / n + lambda * penalty for one lambda after another, in the loss's unit. Each
/// round checks the optimality conditions on every column, admits those that break them to a panel,
/// and descends on the panel. Collective over the team.
class PenalisedSolver {
 public:
  /// `group_of` is as a Grouping takes it, and matters only if the penalty is on groups.
  PenalisedSolver(Regressors& regressors, Loss& loss, const Penalty& penalty,
                  std::span<const Index> group_of);

  /// The smallest lambda at which there are no effects, were ridge's part at most 99.9%.
  double largest_lambda() const { return largest_lambda_; }

  /// From now on, notes the largest lambda at which each column has an effect. Call it first.
  void track_entries();
  /// Exact for those that enter first; for others, less by up to a stride of the path. Zero for
  /// none.
  const std::vector<double>& entry_lambdas() const { return entry_lambdas_; }

  /// Near enough for the objective to be right to about 1e-8 times the square of `slack`.
  void solve(double lambda, double slack);
  /// Until no column breaks its condition by more than 1e-7 of lambda, in full precision.
  void polish();
  /// Goes back to an earlier solution.
  void restore(double lambda, std::span<const Effect> entries);

  /// Those that are not zero, numbered column * responses + response.
  std::vector<Effect> entries() const { return list_effects(effects_); }
  std::vector<Effect> effects(Index response) const;
  /// Calls `visit(columns, effects)` for each group with an effect.
  template <class Visit>
  void for_each_active(Visit visit) {
    for (const Index group : panel_.groups()) {
      gather(grouping_[group], effects_, group_effects_);
      if (length(group_effects_) > 0)
        visit(grouping_[group], std::span<const double>(group_effects_));
    }
  }
  Index groups() const;
  /// n * lambda times the penalty.
  Penalty penalty() const { return penalty_.times(individuals_ * lambda_); }
  double deviance() const { return 2 * loss_value_; }
  double objective();
  /// The largest, as a share of lambda; for a group, the root mean square of its members'.
  double violation() const { return violation_ / scale(); }
  bool has_converged() const { return has_converged_; }

 private:
  void find_largest_lambda();
  void note_entries();
  double scale() const;
  void predict(double lambda);
  void predict_ridge(double lambda);
  void converge(double tolerance, Precision precision);
  void check(double tolerance, Precision precision);
  void admit(std::span<const Index> violators);
  /// `held` has the fingerprints of the panel's columns, and then of the entrants.
  bool has_twin(Index column, std::span<const double> held, std::span<const Index> entrants) const;
  void step(double tolerance);
  void release_idle_groups(bool at_once);
  /// Sets the effects of the panel's columns.
  void move_to(std::span<const double> effects);
  void gather(std::span<const Index> columns, std::span<const double> rows,
              std::vector<double>& out) const;

  Regressors& regressors_;
  Loss& loss_;
  Penalty penalty_;
  double individuals_;
  Grouping grouping_;
  Watch watch_;
  Panel panel_;
  Descent descent_;
  RidgePredictor ridge_predictor_;

  double largest_score_ = 0;  ///< with no effects
  double largest_lambda_ = 0;
  double lambda_ = 0;
  double previous_lambda_ = 0;
  std::vector<double> effects_;  ///< a row for each column
  std::vector<double> previous_effects_;
  std::vector<double> entry_lambdas_;
  std::vector<double> fingerprints_;
  double loss_value_ = 0;
  double violation_ = 0;
  bool has_converged_ = true;
  bool model_is_poor_ = false;  ///< the last step overshot, or gained little
  bool has_stepped_ = false;    ///< since the last prediction of ridge

  std::vector<double> group_effects_;
  std::vector<double> group_scores_;
};

}  // namespace winnow
