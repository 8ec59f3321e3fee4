#pragma once

#include "engine/data/tile_matrix.hpp"

namespace winnow {

/// Where the missing calls are. A product needs the other operand's sum over them: a list of their
/// rows gives it almost for free, and a second pass of the kernel at twice the cost. All lists have
/// one length, the cheapest for these columns; a column that overflows it takes the second pass.
class MissingLists {
 public:
  /// An entry is a row of the panel plus this; 0 pads a list, so the operand starts with zeros.
  static constexpr Index first_row = 16;

  MissingLists() = default;
  /// Collective over the matrix's holders.
  MissingLists(const TileMatrix& matrix, Index threads);

  /// Entries per tile.
  Index width() const { return width_; }
  /// Laid out as the tiles are.
  const std::uint16_t* entries(Index offset) const { return entries_.data() + offset * width_; }
  bool any() const { return width_ > 0 || any_overflows_; }
  bool any_overflows() const { return any_overflows_; }
  bool overflows(Index slot) const { return widths_needed_[slot] > width_; }

 private:
  void choose_width();

  Index width_ = 0;
  bool any_overflows_ = false;
  std::vector<std::uint8_t> widths_needed_;
  SharedArray<std::uint16_t> entries_;
};

}  // namespace winnow
