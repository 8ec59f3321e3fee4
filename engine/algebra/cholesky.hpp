#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// G = L L' for a Gram matrix, a column at a time. A column that the earlier ones determine is
/// aliased: it is left out, as in R's lm, and solutions are 0 there.
class Cholesky {
 public:
  void clear() {
    rows_.clear();
    inverse_diagonal_.clear();
  }
  /// `products` are the column's with each earlier one, and last with itself. It is aliased unless
  /// more than `least_share` of that is left.
  void append(std::span<const double> products, double least_share) {
    append(products, 0, least_share);
  }

  /// The same for several columns in turn, but faster.
  void append(std::span<std::vector<double>> columns, double least_share);

  Index size() const { return inverse_diagonal_.size(); }
  bool is_aliased(Index column) const { return inverse_diagonal_[column] == 0; }
  /// Of L. The last one is the square root of the last diagonal entry of G's inverse.
  double inverse_diagonal(Index column) const { return inverse_diagonal_[column]; }
  /// Left of the diagonal.
  std::span<const double> row(Index column) const {
    return {rows_.data() + column * (column - 1) / 2, column};
  }

  /// In place, with as many leading columns as there are values.
  void solve(std::span<double> values) const;
  /// Of the columns that are not aliased, by rows.
  std::vector<std::vector<double>> inverse() const;

 private:
  /// The first `solved` products are entries of L already.
  void append(std::span<const double> products, Index solved, double least_share);
  void solve_entry(Index at, std::span<double> values) const;

  std::vector<double> rows_;
  std::vector<double> inverse_diagonal_;
};

}  // namespace winnow
