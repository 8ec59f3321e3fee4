#include "engine/regression/least_squares.hpp"

#include <algorithm>

#include "engine/algebra/cholesky.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// A column is determined by others if no more of its norm is left, as in a Design.
constexpr double least_share = 1e-8;
/// So that rounding decides no tie between identical markers.
constexpr double tie_margin = 1 + 1e-9;

}  // namespace

LeastSquares::LeastSquares(Regressors& regressors, const Response& response)
    : regressors_(regressors),
      response_(response),
      usable_(regressors.usable()),
      scores_(regressors.size()),
      norms_(regressors.norms().begin(), regressors.norms().end()) {
  const Residual trait = regressors.design().residual_of(response.values);
  squares_ = regressors.design().dot(trait, trait);
  turn(trait, 1, 0);
}

void LeastSquares::turn(const Residual& direction, double step, double weight) {
  std::vector<double> products(usable_.size());
  regressors_.score(direction, usable_, Precision::full, products);
  for (Index at = 0; at < usable_.size(); ++at) {
    scores_[usable_[at]] += step * products[at];
    norms_[usable_[at]] += weight * products[at] * products[at];
  }
}

void LeastSquares::include_all() {
  Cholesky factor;
  std::vector<std::vector<double>> batch;
  for (Index at = 0; at < usable_.size(); ++at) {
    regressors_.gram(usable_[at], {usable_.data(), at + 1}, Precision::full,
                     batch.emplace_back(at + 1));
    if (batch.size() < 16 && at + 1 < usable_.size()) continue;
    factor.append(std::span(batch), least_share);
    batch.clear();
  }
  for (Index at = 0; at < usable_.size(); ++at) {
    if (!factor.is_aliased(at)) model_.push_back(usable_[at]);
  }
  inverse_ = factor.inverse();
  effects_.assign(model_.size(), 0);
  for (auto* values : {&scores_, &norms_}) std::ranges::fill(*values, 0);
  refine();
}

void LeastSquares::make(const Move& move) {
  if (move.adds) return add(move.column);
  remove(std::ranges::lower_bound(model_, move.column) - model_.begin());
}

void LeastSquares::add(Index column) {
  std::vector<double> products(model_.size());
  regressors_.gram(column, model_, Precision::full, products);
  std::vector<double> weights = times_inverse(products);
  for (double& weight : weights) weight = -weight;
  const auto position = std::ranges::lower_bound(model_, column) - model_.begin();
  model_.insert(model_.begin() + position, column);
  weights.insert(weights.begin() + position, 1);
  effects_.insert(effects_.begin() + position, 0);
  for (std::vector<double>& row : inverse_) row.insert(row.begin() + position, 0);
  inverse_.insert(inverse_.begin() + position, std::vector<double>(model_.size()));

  const Residual beyond_the_rest = regressors_.fitted(on_model(weights));
  const double norm = regressors_.design().dot(beyond_the_rest, beyond_the_rest);
  const double effect = scores_[column] / norm;
  for (Index at = 0; at < model_.size(); ++at)
    kernels::add_scaled(weights[at] / norm, weights.data(), inverse_[at]);
  kernels::add_scaled(effect, weights.data(), effects_);
  squares_ -= effect * effect * norm;
  turn(beyond_the_rest, -effect, -1 / norm);
  norms_[column] = 0;
}

void LeastSquares::remove(Index position) {
  const std::vector<double> weights = inverse_[position];
  const double step = effects_[position] / weights[position];
  squares_ += step * effects_[position];
  turn(regressors_.fitted(on_model(weights)), step, 1 / weights[position]);
  kernels::add_scaled(-step, weights.data(), effects_);
  const auto erase = [=](auto& list) {
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(position));
  };
  for (Index at = 0; at < model_.size(); ++at) {
    kernels::add_scaled(-weights[at] / weights[position], weights.data(), inverse_[at]);
    erase(inverse_[at]);
  }
  erase(inverse_);
  erase(effects_);
  erase(model_);
}

double LeastSquares::gain(Index column) const {
  const bool is_free = norms_[column] > least_share * regressors_.norms()[column];
  return is_free ? scores_[column] * scores_[column] / norms_[column] : 0;
}

std::optional<LeastSquares::Move> LeastSquares::best_addition(std::span<const Index> among) const {
  const auto freedom = static_cast<double>(regressors_.design().covariates().degrees_of_freedom());
  const double no_squares = 1e-12 * freedom;
  std::optional<Move> best;
  if (squares_ <= no_squares || model_.size() == most_columns ||
      static_cast<double>(model_.size()) + 1 >= freedom) {
    return best;
  }
  double most = 0;
  for (const Index column : among.empty() ? usable_ : among) {
    if (gain(column) <= tie_margin * most) continue;
    most = gain(column);
    best = {column, true, std::max(squares_ - most, no_squares)};
  }
  return best;
}

std::optional<LeastSquares::Move> LeastSquares::best_removal() const {
  std::optional<Move> best;
  double least = INFINITY;
  for (Index at = 0; at < model_.size(); ++at) {
    const double loss = effects_[at] * effects_[at] / variance_of(at);
    if (tie_margin * loss >= least) continue;
    least = loss;
    best = {model_[at], false, squares_ + loss};
  }
  return best;
}

FitSize LeastSquares::size(const std::optional<Move>& move) const {
  const Design& design = regressors_.design();
  auto selected = static_cast<double>(model_.size());
  if (move) selected += move->adds ? 1 : -1;
  return {.observations = static_cast<double>(design.rows().size()),
          .deviance =
              std::max(move ? move->squares : squares_, 1e-30) * response_.scale * response_.scale,
          .df = static_cast<double>(design.covariates().columns()) + selected,
          .selected = selected,
          .contenders = static_cast<double>(regressors_.contenders()),
          .is_wide = regressors_.is_wide()};
}

Residual LeastSquares::refine() {
  Residual residual = regressors_.design().residual_of(response_.values);
  regressors_.subtract(effects(), Precision::full, residual);
  std::vector<double> scores(model_.size());
  for (Index round = 0; round < 2; ++round) {
    regressors_.score(residual, model_, Precision::full, scores);
    const std::vector<double> changes = times_inverse(scores);
    regressors_.subtract(on_model(changes), Precision::full, residual);
    kernels::add_scaled(1, changes.data(), effects_);
  }
  squares_ = regressors_.design().dot(residual, residual);
  return residual;
}

std::vector<Effect> LeastSquares::effects() const { return on_model(effects_); }

/// The coordinates along the covariates are independent of the effects, less the columns' own
/// coordinates times those.
std::vector<double> LeastSquares::covariate_variances() {
  const CovariateBasis& basis = regressors_.design().covariates();
  std::vector<double> variances(basis.columns());
  for (Index direction = 0; direction < basis.columns(); ++direction) {
    std::vector<double> coordinates(basis.columns());
    coordinates[direction] = 1;
    basis.to_coefficients(coordinates);
    for (Index at = 0; at < variances.size(); ++at)
      variances[at] += coordinates[at] * coordinates[at];
  }
  std::vector loadings(basis.columns(), std::vector<double>(model_.size()));
  for (Index position = 0; position < model_.size(); ++position) {
    std::vector<double> own =
        regressors_.fitted(std::array{Effect{model_[position], 1}}).coordinates;
    own.insert(own.begin(), basis.columns() - own.size(), 0);
    basis.to_coefficients(own);
    for (Index at = 0; at < own.size(); ++at) loadings[at][position] = own[at];
  }
  for (Index at = 0; at < variances.size(); ++at) {
    variances[at] += kernels::dot(times_inverse(loadings[at]), loadings[at].data());
  }
  return variances;
}

std::vector<double> LeastSquares::times_inverse(std::span<const double> values) const {
  std::vector<double> products(values.size());
  std::ranges::transform(inverse_, products.begin(), [=](const std::vector<double>& row) {
    return kernels::dot(values, row.data());
  });
  return products;
}

std::vector<Effect> LeastSquares::on_model(std::span<const double> values) const {
  std::vector<Effect> listed(model_.size());
  for (Index at = 0; at < listed.size(); ++at) listed[at] = {model_[at], values[at]};
  return listed;
}

}  // namespace winnow
