#pragma once

#include <optional>

#include "engine/algebra/small_cholesky.hpp"
#include "engine/priors/hyperpriors.hpp"
#include "engine/random_pool.hpp"

namespace winnow {

/// What rows of normal deviates tell about their covariance.
struct CrossProducts {
  double count = 0;
  std::vector<double> sums;  ///< a square matrix, of which the lower triangle counts

  void add(std::span<const double> row, double weight);
};

/// A chain's covariance S = L L' between traits or studies. Matrices are square, and lie by rows.
class Covariance {
 public:
  Covariance(Index size, const InverseWishartPrior& prior);

  Index size() const { return size_; }
  const std::vector<double>& matrix() const { return matrix_; }
  double at(Index row, Index column) const { return matrix_[row * size_ + column]; }
  double root(Index row, Index column) const { return factor_.at(row, column); }
  double inverse_root(Index row, Index column) const { return inverse_root_[column * size_ + row]; }
  double inverse(Index row, Index column) const { return inverse_[row * size_ + column]; }
  double log_determinant() const { return log_determinant_; }
  /// a' S^-1 b
  double product(const double* first, const double* second) const;

  void set(std::span<const double> matrix);
  void draw(const CrossProducts& evidence, RandomPool& random);
  /// From N(0, S).
  void draw_row(RandomPool& random, std::span<double> row) const;

 private:
  void complete();
  double draw_prior_scale(RandomPool& random) const;

  Index size_;
  InverseWishartPrior prior_;
  std::vector<double> matrix_;
  SmallCholesky factor_;
  std::vector<double> inverse_root_;
  std::vector<double> inverse_;
  double log_determinant_ = 0;
};

}  // namespace winnow
