#pragma once

#include "engine/data/columns.hpp"
#include "engine/parallel/shared_array.hpp"

namespace winnow {

/// Real-valued predictors, such as dosages, on BLAS.
class DenseColumns final : public Columns {
 public:
  /// `values` holds columns of padded_rows(rows) entries one after another; NaN is missing.
  DenseColumns(Index rows, SharedArray<double> values);

  Index rows() const override { return rows_; }
  Index column_bytes() const override { return padded_rows(rows_) * sizeof(double); }
  void copy_column(Index slot, std::byte* out) const override;
  std::unique_ptr<Columns> from_copies(std::span<const kernels::Tile> copies,
                                       ColumnUse use) const override;
  void expand(Index slot, double* out) const override;
  ColumnMoments moments(Index slot, const RowSet& rows) const override {
    return moments_of(values(slot), rows);
  }
  std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows, std::span<const double> means,
                                         Index threads) const override;

 private:
  class Algebra;
  const double* values(Index slot) const { return values_.data() + slot * padded_rows(rows_); }

  Index rows_;
  SharedArray<double> values_;
  std::vector<bool> complete_;
};

}  // namespace winnow
