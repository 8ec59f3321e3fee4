#include "engine/algebra/small_cholesky.hpp"

#include <armadillo>

#include "kernels/dense.hpp"

namespace winnow {
namespace {

constexpr Index least_for_blas = 32;

}  // namespace

double SmallCholesky::factor() {
  LogProduct determinant;
  const bool is_large = size_ >= least_for_blas;
  if (is_large) {
    arma::mat transposed(entries_.data(), size_, size_, false, true);
    transposed = arma::chol(arma::symmatu(transposed));
  }
  for (Index row = 0; row < size_; ++row) {
    double* own = &entries_[row * size_];
    for (Index column = 0; !is_large && column < row; ++column) {
      own[column] =
          (own[column] - kernels::dot_of_any_length(own, &entries_[column * size_], column)) *
          inverse_diagonal_[column];
    }
    if (!is_large)
      own[row] = std::sqrt(
          std::max(own[row] - kernels::dot_of_any_length(own, own, row), 1e-16 * own[row]));
    inverse_diagonal_[row] = 1 / own[row];
    determinant.times(own[row]);
  }
  return determinant.value();
}

void SmallCholesky::solve(double* columns, Index count) const {
  for (Index row = 0; row < size_; ++row) {
    for (double* own = columns; own < columns + count * size_; own += size_) {
      own[row] = (own[row] - kernels::dot_of_any_length(&entries_[row * size_], own, row)) *
                 inverse_diagonal_[row];
    }
  }
}

void SmallCholesky::solve_transposed(double* columns, Index count) const {
  for (Index row = size_; row-- > 0;) {
    const double* entries = &entries_[row * size_];
    for (double* own = columns; own < columns + count * size_; own += size_) {
      const double value = own[row] *= inverse_diagonal_[row];
      for (Index at = 0; at < row; ++at) own[at] -= value * entries[at];
    }
  }
}

}  // namespace winnow
