#pragma once

#include "engine/data/columns.hpp"
#include "engine/data/missing_lists.hpp"

namespace winnow {

/// Hard calls at two bits each.
class PackedColumns final : public Columns {
 public:
  PackedColumns(TileMatrix matrix, ColumnUse use, Index threads)
      : matrix_(std::move(matrix)),
        missing_(use == ColumnUse::fitting ? MissingLists(matrix_, threads) : MissingLists()) {}

  Index rows() const override { return samples().rows(); }
  const SampleShard& samples() const override { return matrix_.samples(); }
  Index column_bytes() const override { return matrix_.column_tiles() * sizeof(kernels::Tile); }
  void copy_column(Index slot, std::byte* out) const override {
    matrix_.copy_column(slot, reinterpret_cast<kernels::Tile*>(out));
  }
  std::unique_ptr<Columns> from_copies(std::span<const kernels::Tile> copies,
                                       ColumnUse use) const override;
  void expand(Index slot, double* out) const override;
  bool holds_calls() const override { return true; }
  ColumnMoments moments(Index slot, const RowSet& rows) const override;
  void moments_from(Index first, const RowSet& rows, Index threads,
                    std::span<ColumnMoments> out) const override;
  std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows, std::span<const double> means,
                                         Index threads) const override;

  const TileMatrix& matrix() const { return matrix_; }
  std::span<const kernels::Tile> part(const CentredColumn& column, Index panel) const {
    if (column.copy == nullptr) return matrix_.part(column.slot, panel);
    return {reinterpret_cast<const kernels::Tile*>(column.copy) + matrix_.first_tile(panel),
            matrix_.panel_tiles(panel)};
  }
  const MissingLists& missing() const { return missing_; }

  /// Here or on another rank.
  bool may_lack_calls() const { return missing_.any() || !samples().is_whole(); }

 private:
  /// Adds how often each code occurs among the own rows.
  void count_codes(Index slot, const RowSet& rows, double* counts) const;

  TileMatrix matrix_;
  MissingLists missing_;
};

}  // namespace winnow
