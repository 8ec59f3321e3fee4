#pragma once

#include <algorithm>

#include "kernels/aligned_vector.hpp"
#include "kernels/packed.hpp"

namespace winnow {

/// Two-bit columns, stored panel by panel: a panel is a range of rows short enough for the
/// kernels, and holds its part of every column in turn. A pass over it is one stream through
/// memory.
class TileMatrix {
 public:
  /// The tiles are unset.
  TileMatrix(Index rows, Index slots)
      : rows_(rows),
        slots_(slots),
        column_tiles_(divide_up(rows, kernels::tile_rows)),
        panels_(divide_up(column_tiles_, kernels::panel_tiles)),
        tiles_(slots * column_tiles_) {}

  Index rows() const { return rows_; }
  Index slots() const { return slots_; }
  Index column_tiles() const { return column_tiles_; }
  Index panels() const { return panels_; }
  Index first_tile(Index panel) const { return column_tiles_ * panel / panels_; }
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
      std::copy_n(column + first_tile(panel), panel_tiles(panel), &tiles_[offset(slot, panel)]);
    }
  }

  /// For filling row by row: clear(), then set_row() once for each.
  void clear() { std::ranges::fill(tiles_, kernels::Tile{}); }
  template <class CodeOfSlot>
  void set_row(Index row, CodeOfSlot code_of_slot) {
    const Index panel = ((row / kernels::tile_rows + 1) * panels_ - 1) / column_tiles_;
    const Index within = row - first_tile(panel) * kernels::tile_rows;
    kernels::Tile* first = tiles_.data() + offset(0, panel);
    for (Index slot = 0, stride = panel_tiles(panel); slot < slots_; ++slot) {
      kernels::set_code(first + slot * stride, within, code_of_slot(slot));
    }
  }

 private:
  Index rows_;
  Index slots_;
  Index column_tiles_;
  Index panels_;
  kernels::AlignedVector<kernels::Tile> tiles_;
};

}  // namespace winnow
