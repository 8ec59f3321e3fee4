#pragma once

#include <compare>

#include "engine/data/columns.hpp"

namespace winnow {

struct MarkerPair {
  Index first = 0;
  Index second = 0;

  auto operator<=>(const MarkerPair&) const = default;
};

/// The markers that are in any of the pairs, ascending. Renumbers the pairs to index those.
std::vector<Index> renumber(std::span<MarkerPair> pairs);

/// Products of two centred markers, formed only as they are used. A missing call makes one 0.
class PairColumns final : public Columns {
 public:
  /// `pairs` ascend, and index `markers` and the `centres` of those. Keeps references to both.
  PairColumns(const Columns& markers, std::span<const double> centres,
              std::vector<MarkerPair> pairs)
      : markers_(markers), centres_(centres), pairs_(std::move(pairs)) {}

  Index rows() const override { return markers_.rows(); }
  Index column_bytes() const override { return sizeof(kernels::Tile); }
  void copy_column(Index slot, std::byte* out) const override;
  std::unique_ptr<Columns> from_copies(std::span<const kernels::Tile> copies,
                                       ColumnUse use) const override;
  void expand(Index slot, double* out) const override;
  ColumnMoments moments(Index slot, const RowSet& rows) const override;
  std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows, std::span<const double> means,
                                         Index threads) const override;

 private:
  class Algebra;

  MarkerPair pair_of(const CentredColumn& column) const;

  const Columns& markers_;
  std::span<const double> centres_;
  std::vector<MarkerPair> pairs_;
};

}  // namespace winnow
