#pragma once

#include "engine/algebra/anderson.hpp"
#include "engine/penalised/window_descent.hpp"

namespace winnow {

/// Minimises a loss's quadratic model plus a penalty over a Panel, by sweeps of coordinate descent
/// that Anderson's method extrapolates. It works on the change since its start, so that single
/// precision and rounded updates cost accuracy only relative to that change.
class Descent {
 public:
  Descent(Regressors& regressors, Loss& loss, const Panel& panel)
      : regressors_(regressors), loss_(loss), panel_(panel) {}

  /// `scores` and `effects` have a row for each of the panel's columns. Stops when a sweep changes
  /// no score by more than `tolerance`. Collective over the team.
  void minimise(const Penalty& penalty, std::span<const double> scores, double tolerance,
                std::span<double> effects);

 private:
  bool is_one_window() const { return panel_.windows().size() == 1; }
  double sweep();
  double sweep_windows();
  double step_window(const PanelWindow& window, Index first, const Penalty& penalty);
  double rescale_split_group(MarkerRange range);
  void score(std::span<const Index> columns, std::span<const Index> positions, Index first);

  /// A state is the effects' change, and then its image: the corrections, or else the shifts.
  void save(std::vector<double>& state) const;
  void load(std::span<const double> state);
  void read_shifts(std::span<const double> state, std::vector<Residual>& shifts) const;
  /// Moves on from `after_`, as far along the direction as the objective falls.
  void extrapolate(std::span<const double> direction);

  Regressors& regressors_;
  Loss& loss_;
  const Panel& panel_;
  WindowDescent window_descent_;
  Anderson anderson_;

  Penalty penalty_;
  std::span<const double> opening_scores_;
  std::vector<double> opening_effects_;
  std::span<double> effects_;
  kernels::AlignedVector<float> corrections_;
  std::vector<Residual> shifts_;  ///< -X times the change
  std::vector<Residual> directions_;
  std::vector<double> before_;
  std::vector<double> after_;

  std::vector<double> scores_;  ///< of one window or group
  std::vector<double> products_;
  std::vector<double> previous_;
  std::vector<Effect> changes_;
};

}  // namespace winnow
