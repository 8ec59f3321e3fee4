#pragma once

#include <algorithm>
#include <vector>

#include "io/disk_file.hpp"
#include "kernels/transpose.hpp"

namespace winnow {

/// A table's rows, which wait in a scratch file until its coding is known.
template <class Cell>
class SpooledRows {
 public:
  explicit SpooledRows(Index width) : width_(width) {}

  void add(std::span<const Cell> row) { file_.append(std::as_bytes(row)); }

  /// Calls `visit(number, cells)` for each row, or for each column.
  template <class Visit>
  void for_each(bool by_rows, Visit visit) const {
    file_.flush();
    const Index rows = file_.size() / sizeof(Cell) / width_;
    if (!by_rows) return for_each_column(rows, visit);
    std::vector<Cell> cells(width_);
    for (Index row = 0; row < rows; ++row) {
      read(row, 0, cells);
      visit(row, std::span<const Cell>(cells));
    }
  }

 private:
  void read(Index row, Index column, std::span<Cell> cells) const {
    file_.read((row * width_ + column) * sizeof(Cell), std::as_writable_bytes(cells));
  }

  /// A stripe of columns at a time, and in it a band of rows that stays in the cache.
  template <class Visit>
  void for_each_column(Index rows, Visit visit) const {
    constexpr Index band = 64;
    constexpr Index stripe_bytes = Index{32} << 20;
    const Index height = round_up(rows + 1, band) | band;  // an odd multiple shares no cache set
    const Index stripe = round_up(std::clamp<Index>(stripe_bytes / sizeof(Cell) / height, 1,
                                                    std::min<Index>(width_, 8000)),
                                  band) |
                         band;
    std::vector<Cell> columns(stripe * height);
    std::vector<Cell> pieces(band * stripe);
    for (Index first = 0; first < width_; first += stripe) {
      const Index count = std::min(stripe, width_ - first);
      for (Index top = 0; top < rows; top += band) {
        for (Index row = top; row < std::min(top + band, rows); ++row)
          read(row, first, {&pieces[(row - top) * stripe], count});
        kernels::transpose(pieces.data(), stripe, band, round_up(count, band), &columns[top],
                           height);
      }
      for (Index at = 0; at < count; ++at)
        visit(first + at, std::span<const Cell>(&columns[at * height], rows));
    }
  }

  Index width_;
  DiskFile file_;
};

}  // namespace winnow
