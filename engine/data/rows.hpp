#pragma once

#include <vector>

#include "kernels/aligned_vector.hpp"

namespace winnow {

constexpr Index padded_rows(Index rows) { return round_up(rows, kernels::tile_rows); }

/// One value per stored row, padded to whole tiles. Zero outside the RowSet that it belongs to.
struct RowVector {
  kernels::AlignedVector<double> values;
  double largest = 0;  ///< the largest magnitude among them
  /// While this holds, updates keep only the rows of the rank's SampleShard current.
  bool is_divided = false;

  /// Becomes the product of two vectors, entry by entry. Either may be this one.
  void multiply(const RowVector& first, const RowVector& second);
};

/// The stored rows that one analysis uses, such as those with a record for its trait.
class RowSet {
 public:
  /// `rows` is ascending.
  RowSet(std::vector<Index> rows, Index stored_rows);
  static RowSet all(Index stored_rows);

  Index size() const { return rows_.size(); }
  std::span<const Index> rows() const { return rows_; }
  std::span<const kernels::Tile> mask() const { return mask_; }

  /// Places one value per member at its stored row.
  RowVector spread(std::span<const double> values) const;
  /// 1 for each member.
  RowVector ones() const { return spread(std::vector<double>(size(), 1)); }
  RowVector zeros() const {
    return {kernels::AlignedVector<double>(mask_.size() * kernels::tile_rows), 0};
  }

 private:
  std::vector<Index> rows_;
  kernels::AlignedVector<kernels::Tile> mask_;
};

}  // namespace winnow
