#pragma once

#include <cmath>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// A = C C' for a positive definite matrix that is made anew very often, and is mostly tiny: once
/// it has grown it allocates nothing, and it calls LAPACK only where that pays.
class SmallCholesky {
 public:
  /// Room for the lower triangle, in rows of `size`.
  double* reset(Index size) {
    size_ = size;
    if (entries_.size() < size * size) entries_.resize(size * size), inverse_diagonal_.resize(size);
    return entries_.data();
  }
  /// Returns ln |C|.
  double factor();
  double at(Index row, Index column) const { return entries_[row * size_ + column]; }

  /// These multiply `count` columns, which lie one after another, by the inverse of C or of C'.
  void solve(double* columns, Index count) const;
  void solve_transposed(double* columns, Index count) const;

 private:
  Index size_ = 0;
  std::vector<double> entries_;
  std::vector<double> inverse_diagonal_;
};

/// ln of a product, with one logarithm for many factors.
class LogProduct {
 public:
  void times(double factor) {
    product_ *= factor;
    if (product_ > 1e100 || product_ < 1e-100) sum_ += std::log(product_), product_ = 1;
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

}  // namespace winnow
