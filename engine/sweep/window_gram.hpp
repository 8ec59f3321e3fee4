#pragma once

#include "engine/data/design.hpp"
#include "engine/data/partition.hpp"

namespace winnow {

/// X'X within each window, held whole, for rules under which most markers change in every sweep.
/// It lies in the order in which a sweep reads it: for each block of markers, a row for every
/// marker from the start of the window to the end of the block.
class WindowGram {
 public:
  static constexpr Index block = 16;
  static constexpr Index longest_window = 256;
  using Row = std::array<float, block>;

  /// Collective over the team. For `few_sweeps`, short windows are worth their slower sweeps.
  WindowGram(const Design& design, bool few_sweeps, Index threads);

  static Index bytes_for(Index individuals, Index markers, bool few_sweeps);

  Partition windows() const { return Partition::regular(markers_, window_size_); }
  const Row* rows_of(MarkerRange window) const {
    return reinterpret_cast<const Row*>(&entries_[first_entry(window)]);
  }

 private:
  Index first_entry(MarkerRange window) const { return window.first * (window_size_ + block) / 2; }

  Index markers_;
  Index window_size_;
  kernels::AlignedVector<float> entries_;
};

}  // namespace winnow
