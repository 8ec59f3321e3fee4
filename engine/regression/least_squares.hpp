#pragma once

#include "engine/data/regressors.hpp"
#include "engine/data/trait.hpp"
#include "engine/regression/criteria.hpp"

namespace winnow {

/// Least squares on a changing set of columns. It keeps the inverse of their Gram matrix, and every
/// other column's score and norm with the set projected out, so that it knows what any move would
/// gain. A move is one pass over the genotypes. All is on the Design's scale, and collective.
class LeastSquares {
 public:
  static constexpr Index most_columns = 10'000;

  struct Move {
    Index column = 0;
    bool adds = true;
    double squares = 0;  ///< of the residual, after it
  };

  /// Starts with no column.
  LeastSquares(Regressors& regressors, const Response& response);

  /// From the start: takes every column that earlier ones do not determine.
  void include_all();
  void make(const Move& move);

  /// Ascending.
  std::span<const Index> model() const { return model_; }
  /// By how much the column would lower the squares; 0 if the model determines it.
  double gain(Index column) const;
  /// Ties go to the lowest column. `among` is all columns if empty.
  std::optional<Move> best_addition(std::span<const Index> among = {}) const;
  std::optional<Move> best_removal() const;
  /// Now, or after a move; in the trait's units.
  FitSize size(const std::optional<Move>& move = {}) const;

  /// Removes the rounding errors that moves have gathered, and returns the residual.
  Residual refine();
  std::vector<Effect> effects() const;
  /// Over the residual variance: of each effect, and of the intercept and the covariates' effects.
  double variance_of(Index position) const { return inverse_[position][position]; }
  double covariance_of(Index first, Index second) const { return inverse_[first][second]; }
  std::vector<double> covariate_variances();
  /// The inverse of the model's Gram matrix, times a vector.
  std::vector<double> times_inverse(std::span<const double> values) const;

 private:
  void add(Index column);
  void remove(Index position);
  std::vector<Effect> on_model(std::span<const double> values) const;
  /// Adds `step` times a direction to the residual, and `weight` times its squared scores to the
  /// norms.
  void turn(const Residual& direction, double step, double weight);

  Regressors& regressors_;
  const Response& response_;
  std::vector<Index> usable_;
  std::vector<Index> model_;
  std::vector<double> effects_;
  std::vector<std::vector<double>> inverse_;
  double squares_ = 0;
  std::vector<double> scores_;
  std::vector<double> norms_;
};

}  // namespace winnow
