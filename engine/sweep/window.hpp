#pragma once

#include <bit>
#include <optional>
#include <utility>

#include "engine/sweep/gram_cache.hpp"
#include "engine/sweep/grid.hpp"
#include "kernels/float_lanes.hpp"
#include "kernels/instruction_set.hpp"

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

  /// Its Gram entries with the positions from the present neighbourhood on, until the next call.
  const float* gram_row(Index position);

  /// Instead of those, on a grid that holds its Gram matrix: sets every effect in turn to
  /// `decide(position, fit)`, where the fit is x'r with the marker's own effect left out of r.
  /// It is also called for the padding, where the norms are zero.
  template <class Decide>
  void decide_in_order(Decide decide);
  /// Those that it passed.
  const double* fits() const { return scores_.data(); }

  /// Scores `markers`, which ascend within `range` and include all those of `effects`.
  void open(MarkerRange range, std::span<const Index> markers, std::span<const Effect> effects,
            Residual& residual);
  /// The same for markers from anywhere, which form one neighbourhood.
  void open_set(std::span<const Index> markers, std::span<const Effect> effects,
                Residual& residual);
  /// Appends the effects that are not zero. Their changes reach the residual when the next window
  /// opens, or at finish().
  void close(std::vector<Effect>& effects);
  void finish(Residual& residual) { algebra_.subtract(take_changes(), residual); }

 private:
  /// Zero for a zero of either sign. Unlike a comparison, testing it needs no branch.
  static std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value) << 1; }

  std::span<const Effect> take_changes() {
    return {changes_.data(), std::exchange(change_count_, 0)};
  }

  DesignAlgebra& algebra_;
  const Grid& grid_;
  GramCache gram_;
  std::span<const Index> markers_;
  MarkerRange window_;                 ///< empty for a set
  const Index* next_start_ = nullptr;  ///< among the starts of the grid's neighbourhoods
  Positions neighbourhood_;
  MarkerRange extent_;  ///< from the neighbourhood's first marker to the window's end
  kernels::AlignedVector<double> scores_;
  kernels::AlignedVector<double> norms_;
  kernels::AlignedVector<double> effects_;          ///< all zero between windows
  kernels::AlignedVector<double> opening_effects_;  ///< the same
  std::vector<Index> touched_;                      ///< opened with an effect, or set since
  struct Step {
    std::uint32_t position;
    float change;
  };
  std::vector<Step> steps_;  ///< of decide_in_order: every position that has or had an effect
  std::optional<Index> step_count_;
  std::vector<Effect> kept_;
  std::vector<Effect> changes_;
  Index change_count_ = 0;
  std::vector<Index> gathered_positions_;  ///< whose rows lie in `gathered_`
  std::vector<float> gathered_;
  std::vector<double> uncached_;
};

template <class Decide>
void Window::decide_in_order(Decide decide) {
  using Row = WindowGram::Row;
  constexpr Index block = WindowGram::block;
  kernels::vectorised([=, this]<Index register_bytes> {
    const Decide local = decide;
    const Row* rows = grid_.gram->rows_of(window_);
    double* scores = scores_.data();
    double* effects = effects_.data();
    const double* norms = norms_.data();
    Step* steps = steps_.data();
    Index step_count = 0;
    for (Index first = 0, count = size(); first < count; first += block) {
      std::array<kernels::FloatLanes<block, register_bytes>, 4> sums;
      std::fill_n(steps + step_count, sums.size(), Step{});
      for (Index earlier = 0; earlier < step_count; earlier += sums.size()) {
#pragma GCC unroll 4
        for (Index part = 0; part < sums.size(); ++part) {
          const Step step = steps[earlier + part];
          sums[part].add(step.change, rows[step.position]);
        }
      }
      rows += first;
      sums[0].add(sums[1]);
      sums[2].add(sums[3]);
      auto corrections = sums[0];
      corrections.add(sums[2]);
      // The latest change reaches the next score as a scalar, which is sooner than through the
      // vector.
      double change = 0;
#pragma GCC unroll 16
      for (Index lane = 0; lane < block; ++lane) {
        const Index at = first + lane;
        double fit = scores[at] + norms[at] * effects[at] - corrections[lane];
        if (lane > 0) {
          fit -= change * rows[lane - 1][lane];
          corrections.add(static_cast<float>(change), rows[lane - 1]);
        }
        const double effect = local(at, fit);
        change = effect - effects[at];
        scores[at] = fit;
        effects[at] = effect;
        steps[step_count] = {static_cast<std::uint32_t>(at), static_cast<float>(change)};
        step_count += (bits(change) | bits(effect)) == 0 ? 0 : 1;
      }
      rows += block;
    }
    while (step_count > 0 && steps[step_count - 1].position >= size()) --step_count;
    step_count_ = step_count;
  });
}

}  // namespace winnow
