#include "engine/groups/weighted_study.hpp"

#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

WeightedStudy::WeightedStudy(const Design& design, const Trait& trait,
                             std::optional<double> fixed_variance)
    : trait_(trait),
      fixed_variance_(fixed_variance),
      rows_(trait.rows, design.genotypes().columns->rows()),
      coordinates_(trait.covariates.columns()),
      genetic_(design.zero_residual()),
      weights_(rows_.zeros()),
      change_(genetic_) {}

void WeightedStudy::draw(RandomPool& random, Residual& gradient) {
  const Index count = rows_.size();
  sum_fixed_terms();
  own_weights_.resize(count);
  own_gradient_.resize(count);
  for (Index at = 0; at < count; ++at) {
    const double genetic = -genetic_.unprojected.values[trait_.rows[at]];
    own_weights_[at] = random.polya_gamma(fixed_[at] + genetic);
    own_gradient_[at] = trait_.observed[at] - 0.5 - own_weights_[at] * genetic;
  }
  draw_coordinates(random);
  weights_ = rows_.spread(own_weights_);
  gradient.unprojected = rows_.spread(own_gradient_);
  total_weight_ = kernels::sum(own_weights_);
}

void WeightedStudy::change(std::span<const Effect> changes, DesignAlgebra& algebra,
                           Residual& gradient) {
  algebra.subtract(changes, change_);
  RowVector& slopes = gradient.unprojected;
  kernels::for_each(
      slopes.values.size(),
      [change = change_.unprojected.values.data(), genetic = genetic_.unprojected.values.data(),
       slopes = slopes.values.data(), weights = weights_.values.data()](Index row) {
        genetic[row] += change[row];
        slopes[row] += weights[row] * change[row];
        change[row] = 0;
      });
  slopes.largest = kernels::largest_magnitude(slopes.values);
}

double WeightedStudy::stretch(Index effects, double squares, double products, RandomPool& random) {
  sum_fixed_terms();
  for (Index at = 0; at < fixed_.size(); ++at) {
    fixed_[at] =
        (fixed_[at] - genetic_.unprojected.values[trait_.rows[at]]) * (1 - 2 * trait_.observed[at]);
  }
  for (Index column = 0; column < coordinates_.size(); ++column)
    squares += coordinates_[column] * coordinates_[column] * prior_precision(column);
  const auto log_density = [&](double factor) {
    kernels::for_each(
        fixed_.size(), [=, losses = own_gradient_.data(), against = fixed_.data()](Index at) {
          const double log_odds = factor * against[at];
          losses[at] =
              log_odds > 30
                  ? log_odds
                  : kernels::positive_log(1 + kernels::capped_exp(log_odds > -40 ? log_odds : -40));
        });
    return static_cast<double>(effects + coordinates_.size()) * std::log(factor) -
           factor * (factor * squares / 2 + products) - kernels::sum(own_gradient_);
  };
  double factor = 1;
  double density = log_density(factor);
  for (const double reach : {0.2, 0.04}) {
    const double proposal = factor * std::exp(reach * random.normal());
    const double other = log_density(proposal);
    if (other - density > -random.exponential())
      std::tie(factor, density) = std::pair(proposal, other);
  }
  for (double& coordinate : coordinates_) coordinate *= factor;
  for (double& value : genetic_.unprojected.values) value *= factor;
  return factor;
}

void WeightedStudy::set_effects(std::span<const Effect> effects, DesignAlgebra& algebra) {
  genetic_ = algebra.design().zero_residual();
  algebra.subtract(effects, genetic_);
}

void WeightedStudy::record(bool any_effects, std::vector<double>& draw) {
  fixed_.resize(rows_.size());
  for (Index at = 0; at < fixed_.size(); ++at)
    fixed_[at] = any_effects ? genetic_.unprojected.values[trait_.rows[at]] : 0;
  trait_.covariates.project_out(fixed_);
  const double genetic = trait_.covariates.squares(fixed_) /
                         static_cast<double>(trait_.covariates.degrees_of_freedom());
  draw.insert(draw.end(), {genetic / (genetic + liability_variance), genetic});
  draw.append_range(coordinates_);
  trait_.covariates.to_coefficients(std::span(draw).last(coordinates_.size()));
}

void WeightedStudy::save(const std::string& name, Snapshot& snapshot) const {
  save_residual(name + "_genetic", genetic_, snapshot);
  snapshot[name + "_fixed"] = coordinates_;
}

void WeightedStudy::load(const std::string& name, const Snapshot& snapshot) {
  genetic_ = load_residual(name + "_genetic", snapshot);
  coordinates_ = snapshot.at(name + "_fixed");
}

double WeightedStudy::prior_precision(Index column) const {
  constexpr double of_intercept = 100;
  return 1 / (fixed_variance_.value_or(column == 0 ? of_intercept : covariate_variance_) *
              static_cast<double>(rows_.size()));
}

/// It is learnt because a wide prior on many covariates favours huge log odds, which only false
/// markers can bear out.
void WeightedStudy::draw_covariate_variance(Rng& rng) {
  const std::span own = std::span(coordinates_).subspan(1);
  if (own.empty() || fixed_variance_) return;
  const double squares = kernels::dot(own, own.data()) / static_cast<double>(rows_.size());
  covariate_variance_ = rng.inverse_gamma(1 + static_cast<double>(own.size()) / 2, 1 + squares / 2);
}

void WeightedStudy::sum_fixed_terms() {
  fixed_.assign(rows_.size(), 0);
  for (Index column = 0; column < coordinates_.size(); ++column)
    kernels::add_scaled(coordinates_[column], trait_.covariates.direction(column).data(), fixed_);
}

/// Also takes them out of the gradient.
void WeightedStudy::draw_coordinates(RandomPool& random) {
  draw_covariate_variance(random.rng());
  const CovariateBasis& basis = trait_.covariates;
  const Index columns = basis.columns();
  double* precision = factor_.reset(columns);
  const auto weigh = [&](Index column) {
    std::ranges::transform(basis.direction(column), own_weights_, fixed_.begin(),
                           std::multiplies{});
  };
  for (Index row = 0; row < columns; ++row) {
    weigh(row);
    for (Index column = 0; column <= row; ++column)
      precision[row * columns + column] = kernels::dot(fixed_, basis.direction(column).data());
    precision[row * columns + row] += prior_precision(row);
    coordinates_[row] = kernels::dot(own_gradient_, basis.direction(row).data());
  }
  factor_.factor();
  factor_.solve(coordinates_.data(), 1);
  for (double& value : coordinates_) value += random.normal();
  factor_.solve_transposed(coordinates_.data(), 1);
  for (Index column = 0; column < columns; ++column) {
    weigh(column);
    kernels::add_scaled(-coordinates_[column], fixed_.data(), own_gradient_);
  }
}

}  // namespace winnow
