#pragma once

#include <deque>

#include "engine/penalised/loss.hpp"

namespace winnow {

/// Ridge's solutions vary so smoothly with lambda that a few of their differences nearly span all
/// the next ones. The best point in that span spares most sweeps.
class RidgePredictor {
 public:
  /// A solution, with the loss's residual there. Unless `is_new`, it lies in the span already.
  void remember(std::span<const double> effects, const Residual& residual, bool is_new);
  /// Improves the effects last remembered for this ridge, under the loss's quadratic model.
  void predict(const Design& design, Loss& loss, double ridge, std::span<double> effects) const;

 private:
  static constexpr Index memory = 16;

  struct Point {
    std::vector<double> effects;
    Residual residual;
  };

  Point last_;
  std::deque<Point> differences_;  ///< the newest first
};

}  // namespace winnow
