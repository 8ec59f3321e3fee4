#pragma once

#include "engine/penalised/panel.hpp"
#include "engine/penalised/penalty.hpp"

namespace winnow {

/// One pass of block coordinate descent over a window. A change corrects the other scores at once,
/// through the Gram matrix.
class WindowDescent {
 public:
  /// The arrays start at the window's first row. The present scores are `scores` less the
  /// corrections, which lie response after response, `stride` apart.
  struct Task {
    const PanelWindow* window = nullptr;
    Penalty penalty;
    double* effects = nullptr;
    const double* scores = nullptr;
    float* corrections = nullptr;
    Index stride = 0;
    bool corrects_earlier = false;  ///< or only the scores that are yet to be used
  };

  /// Returns the largest change, on the scale of the scores.
  double run(const Task& task);

 private:
  double step_row(const Task& task, Index position);
  double step_group(const Task& task, MarkerRange range);
  void add_to_explained(const Task& task, MarkerRange range, Index member, const double* changes);
  void improve_rows(const Task& task, MarkerRange range, double ridge);

  std::vector<double> fits_;       ///< the scores, were the row or group left out
  std::vector<double> trial_;      ///< a group's effects
  std::vector<double> explained_;  ///< its Gram matrix times those
  std::vector<double> changes_;
  std::vector<float> steps_;
};

/// A group at zero leaves it along its scores, each row shortened by the penalty. Returns whether
/// it should leave.
bool seed_group(const Penalty& penalty, std::span<const double> scores, std::span<double> effects);

/// The best factor for all of a group's effects. `along` is their product with the scores that
/// leave the group out, and `curvature` their quadratic form.
inline double best_factor(const Penalty& penalty, std::span<const double> effects, double along,
                          double curvature) {
  return curvature > 0 ? std::max(along - penalty.value(effects), 0.0) / curvature : 0;
}

}  // namespace winnow
