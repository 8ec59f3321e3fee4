#pragma once

#include "engine/sweep/gram_cache.hpp"
#include "engine/sweep/grid.hpp"

namespace winnow {

/// Consecutive positions in a window's list of visited markers.
using Positions = MarkerRange;

/// The visited markers of one window, as a rule sees them: serial, and the same on every rank.
/// A change of effect corrects the scores at once, so none is ever stale.
class Window {
 public:
  /// The arrays go on this far past the last position, so that loops can run in whole vectors.
  static constexpr Index padding = 16;

  Window(DesignAlgebra& algebra, const Grid& grid, Index cache_bytes)
      : algebra_(algebra), grid_(grid), gram_(algebra, cache_bytes) {}

  Index size() const { return markers_.size(); }
  std::span<const Index> markers() const { return markers_; }
  /// x'r, from the present neighbourhood on.
  const double* scores() const { return scores_.data(); }
  /// x'x; zero for a marker that must keep a zero effect.
  const double* norms() const { return norms_.data(); }
  const double* effects() const { return effects_.data(); }

  /// Moves on to the next neighbourhood, which is empty after the last.
  Positions next_neighbourhood();
  /// For a position in the present neighbourhood.
  void set_effect(Index position, double effect);

  /// Scores `markers`, which ascend within `range` and include all those of `effects`.
  void open(MarkerRange range, std::span<const Index> markers, std::span<const Effect> effects,
            Residual& residual);
  /// The same for markers from anywhere, which form one neighbourhood.
  void open_set(std::span<const Index> markers, std::span<const Effect> effects,
                Residual& residual);
  /// Appends the effects that are not zero. Their changes reach the residual when the next window
  /// opens, or at finish().
  void close(std::vector<Effect>& effects);
  void finish(Residual& residual);

 private:
  /// Gram entries for the positions from the present neighbourhood on.
  const float* gram_row(Index position);

  DesignAlgebra& algebra_;
  const Grid& grid_;
  GramCache gram_;
  std::span<const Index> markers_;
  MarkerRange window_;                 ///< empty for a set
  const Index* next_start_ = nullptr;  ///< among the starts of the grid's neighbourhoods
  Positions neighbourhood_;
  MarkerRange extent_;  ///< from the neighbourhood's first marker to the window's end
  std::vector<double> scores_;
  std::vector<double> norms_;
  std::vector<double> effects_;

  struct Before {
    Index position;
    double effect;
  };
  std::vector<Before> before_;  ///< of every position that has or had an effect
  std::vector<Effect> changes_;
  std::vector<Index> gathered_positions_;  ///< whose rows lie in `gathered_`
  std::vector<float> gathered_;
  std::vector<double> uncached_;
};

}  // namespace winnow
