#pragma once

#include "engine/data/columns.hpp"

namespace winnow {

/// Hard calls at two bits each.
class PackedColumns final : public Columns {
 public:
  /// `tiles` holds `count` columns one after another, with code 0 in the padding.
  PackedColumns(Index rows, Index count, kernels::AlignedVector<kernels::Tile> tiles);

  Index rows() const override { return rows_; }
  Index column_bytes() const override { return tile_count_ * sizeof(kernels::Tile); }
  const std::byte* column(Index slot) const override {
    return reinterpret_cast<const std::byte*>(tiles(slot));
  }
  ColumnMoments moments(Index slot, const RowSet& rows) const override;
  std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows,
                                         std::span<const double> means) const override;

 private:
  class Algebra;

  /// A product needs the other operand's sum over the column's missing calls. Where they are rare
  /// a list of their rows gives it; elsewhere a second pass of the kernel does.
  enum class Missing : std::uint8_t { none, listed, common };
  /// Listed rows are 16-bit offsets into segments of this many rows.
  static constexpr Index segment_rows = Index{1} << 16;

  const kernels::Tile* tiles(Index slot) const { return tiles_.data() + slot * tile_count_; }
  void list_missing_calls();
  std::int64_t sum_listed(Index slot, const std::int32_t* values) const;

  Index rows_;
  Index tile_count_;
  Index segments_;
  kernels::AlignedVector<kernels::Tile> tiles_;
  std::vector<Missing> missing_;
  bool any_missing_ = false;
  std::vector<Index> list_starts_;  ///< by slot, then segment; empty if nothing is listed
  kernels::AlignedVector<std::uint16_t> listed_rows_;
};

}  // namespace winnow
