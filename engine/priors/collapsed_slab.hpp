#pragma once

#include "engine/algebra/small_cholesky.hpp"
#include "engine/random.hpp"
#include "engine/sweep/window.hpp"

namespace winnow {

/// The included markers of one neighbourhood, with all their effects integrated out together. A
/// marker can then join or replace a close proxy, whose effect would otherwise stand in its way.
/// It holds X'X + I / slab and X'r, swept on the members (Goodnight 1979).
class CollapsedSlab {
 public:
  /// The members are the markers with an effect. `slab` is its variance over the residual's.
  void open(Window& window, Positions positions, double slab);

  /// In no order.
  std::span<const Index> members() const { return members_; }
  // By position in the window:
  /// Zero unless it is a member.
  const double* marks() const { return marks_.data(); }
  /// Given the other members, its effect has the mean `fits` / `pivots` and the precision `pivots`;
  /// a member's has the mean `fits` and the precision -1 / `pivots`.
  const double* pivots() const { return pivots_.data(); }
  const double* fits() const { return fits_.data(); }

  void add(Index position);
  void remove(Index position);

  /// Draws the members' effects, and gives the window all changes.
  void close(double residual_variance, Rng& rng);

 private:
  /// Of the swept matrix.
  double* row(Index member) { return &rows_[member * positions_.size()]; }
  /// With the row after the last member's, which is that of `position`.
  void pivot_on(Index position, double sign);

  Window* window_ = nullptr;
  Positions positions_;
  double ridge_ = 0;
  std::vector<Index> first_members_;
  std::vector<Index> members_;
  std::vector<double> marks_;
  std::vector<double> pivots_;
  std::vector<double> fits_;
  std::vector<double> rows_;
  std::vector<double> deviates_;
  SmallCholesky covariance_;
};

}  // namespace winnow
