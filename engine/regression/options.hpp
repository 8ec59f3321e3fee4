#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

enum class Tuning { cv, cv_1se, aic, bic, ebic };
enum class Direction { forward, backward, both };

/// A fit without a prior, that `--model` can name.
struct RegressionModel {
  enum class Kind { least_squares, stepwise, penalised };
  /// What takes the part of the penalty that the lasso's share, alpha, leaves.
  enum class Rest { ridge, groups };

  std::string name;
  Kind kind = Kind::penalised;
  Rest rest = Rest::ridge;
  double alpha = 1;
  bool takes_alpha = false;
  bool fits_jointly = false;
  bool is_adaptive = false;

  bool is_penalised() const { return kind == Kind::penalised; }
  bool needs_groups() const { return rest == Rest::groups; }
};

const std::vector<RegressionModel>& regression_models();

struct RegressionOptions {
  const RegressionModel* model = nullptr;
  std::optional<Tuning> tuning;  ///< or else the model's default
  Index folds = 10;
  Direction direction = Direction::both;

  std::optional<double> alpha;
  std::vector<double> lambdas;  ///< descending; empty for the default path
  Index path_length = 100;
  std::optional<double> least_ratio;
  std::span<const double> group_weights;  ///< multiply the penalties, unless empty
  bool standardises = true;
  bool scales_traits = false;
  Index most_effects = ~Index{0};  ///< beyond which tuning may not go
  /// Whether to find what a permutation test needs.
  bool with_statistics = false;

  bool is_tuned() const {
    return model->kind != RegressionModel::Kind::least_squares && lambdas.size() != 1;
  }
  double lasso_share() const {
    return model->takes_alpha ? alpha.value_or(model->alpha) : model->alpha;
  }
  bool is_ridge() const { return lasso_share() == 0 && !model->needs_groups(); }
  /// Whether a penalised path may end once it is long past its best fit.
  bool may_end_early() const { return lambdas.empty() && !least_ratio && !is_ridge(); }
  /// Whether whatever is tuned is so by cross-validation.
  bool uses_folds() const {
    return tuning ? tuning == Tuning::cv || tuning == Tuning::cv_1se : model->is_penalised();
  }
};

}  // namespace winnow
