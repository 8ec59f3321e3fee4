#pragma once

#include <algorithm>

#include "engine/data/sample_shard.hpp"
#include "engine/parallel/shared_array.hpp"
#include "kernels/packed.hpp"

namespace winnow {

/// Two-bit columns, stored panel by panel: a panel is a range of rows short enough for the
/// kernels, and holds its part of every column in turn. A pass over it is one stream through
/// memory.
class TileMatrix {
 public:
  /// It holds the shard's rows alone. The tiles are unset. Collective over the holders.
  TileMatrix(SampleShard samples, Index slots, const Communicator& holders = {})
      : samples_(std::move(samples)),
        slots_(slots),
        first_place_(samples_.first_tile()),
        column_tiles_(samples_.tiles()),
        panels_(divide_up(column_tiles_, kernels::panel_tiles)),
        tiles_(slots * column_tiles_, holders) {}

  const SampleShard& samples() const { return samples_; }
  const Communicator& holders() const { return tiles_.holders(); }
  Index slots() const { return slots_; }
  Index column_tiles() const { return column_tiles_; }
  Index panels() const { return panels_; }
  Index first_tile(Index panel) const { return column_tiles_ * panel / panels_; }
  /// The same among the tiles of all shards.
  Index place(Index panel) const { return first_place_ + first_tile(panel); }
  Index panel_tiles(Index panel) const { return first_tile(panel + 1) - first_tile(panel); }

  /// How many tiles precede one column's part of a panel.
  Index offset(Index slot, Index panel) const {
    return first_tile(panel) * slots_ + slot * panel_tiles(panel);
  }
  std::span<const kernels::Tile> part(Index slot, Index panel) const {
    return {tiles_.data() + offset(slot, panel), panel_tiles(panel)};
  }

  void copy_column(Index slot, kernels::Tile* out) const {
    for (Index panel = 0; panel < panels_; ++panel)
      out = std::ranges::copy(part(slot, panel), out).out;
  }
  /// Rows beyond the last must hold code 0.
  void set_column(Index slot, const kernels::Tile* column) {
    for (Index panel = 0; panel < panels_; ++panel) {
      std::copy_n(column + first_tile(panel), panel_tiles(panel),
                  tiles_.data() + offset(slot, panel));
    }
  }

 private:
  SampleShard samples_;
  Index slots_;
  Index first_place_;
  Index column_tiles_;
  Index panels_;
  SharedArray<kernels::Tile> tiles_;
};

}  // namespace winnow
