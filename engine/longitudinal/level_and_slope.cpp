#include "engine/longitudinal/level_and_slope.hpp"

#include "engine/error.hpp"
#include "engine/longitudinal/curve_models.hpp"

namespace winnow {
namespace {

arma::mat supported_functions(const Spline& spline, const Visits& visits) {
  const arma::mat columns = spline_columns(spline, visits.distinct_times());
  arma::vec squares;
  arma::mat axes;
  arma::eig_sym(squares, axes, columns * columns.t());
  return axes.cols(arma::find(squares > 1e-9 * squares.max()));
}

MixedModel mixed_model_of(const Trait& trait, const Spline& spline, const arma::mat& mean_basis) {
  const Visits& visits = trait.visits;
  const arma::mat covariates = covariate_columns(trait).tail_cols(trait.covariates.names().size());
  const arma::vec times(visits.times);
  const arma::vec standardised = (times - arma::mean(times)) / arma::stddev(times, 1);
  arma::vec functions(spline.size());
  return {visits, mean_basis.n_cols + 2 * covariates.n_cols,
          [&](Index individual, Index visit, std::span<double> row) {
            spline.evaluate(times[visit], {functions.memptr(), functions.n_elem});
            std::ranges::fill(row, 0);
            for (Index function = 0; function < functions.n_elem; ++function) {
              for (Index at = 0; functions[function] != 0 && at < mean_basis.n_cols; ++at)
                row[at] += functions[function] * mean_basis.at(function, at);
            }
            for (Index at = 0; at < covariates.n_cols; ++at) {
              row[mean_basis.n_cols + at] = covariates.at(individual, at);
              row[mean_basis.n_cols + covariates.n_cols + at] =
                  covariates.at(individual, at) * standardised[visit];
            }
          }};
}

void refuse_without_slopes(const Visits& visits) {
  Index with_slopes = 0;
  for (Index individual = 0; individual < visits.individuals(); ++individual)
    with_slopes += visits.has_slope(individual) ? 1 : 0;
  if (with_slopes >= 3) return;
  throw InputError(
      "{} of its individuals were seen at two times, too few to tell a slope from noise; leave out "
      "--time, and name the time in --covar-name",
      with_slopes);
}

/// What each individual's own line leaves, for any size of theirs.
double log_squares_within(const MixedModel& model) {
  return std::log(model.fit(model.weights(1e4 * arma::eye(2, 2)), model.sums()).squares);
}

}  // namespace

LevelAndSlope::LevelAndSlope(const Trait& trait, Index functions)
    : trait_(&trait),
      spline_(Spline::over(trait.visits, functions)),
      mean_basis_(supported_functions(spline_, trait.visits)),
      model_(mixed_model_of(trait, spline_, mean_basis_)) {}

LevelAndSlope::LevelAndSlope(const Trait& trait) try : LevelAndSlope(trait, 10) {
  refuse_without_slopes(trait.visits);
  if (trait.visits.distinct_times().size() > spline_.size()) {
    LevelAndSlope finer(trait, 40);
    const double by_bic = static_cast<double>(finer.spline_.size() - spline_.size()) *
                          std::log(model_.visits()) / model_.visits();
    if (log_squares_within(model_) - log_squares_within(finer.model_) > std::max(by_bic, 0.02))
      *this = std::move(finer);
  }
  model_.standardise();
} catch (const InputError& error) {
  throw InputError("trait '{}': {}", trait.name, error.what());
}

LevelAndSlope::NullFit LevelAndSlope::fit_without_markers() const {
  NullFit null;
  model_.maximise_restricted(null.factor);
  null.weights = model_.weights(MixedModel::ratio_of(null.factor));
  null.fit = model_.fit(null.weights, model_.sums());
  null.variance =
      null.fit.squares / (model_.visits() - static_cast<double>(null.fit.effects.n_elem));
  return null;
}

arma::mat LevelAndSlope::effects_by_term(const arma::vec& effects) const {
  const Index count = trait_->covariates.names().size();
  return arma::join_cols(arma::zeros(1, 2), arma::reshape(effects.tail(2 * count), count, 2))
             .eval()
             .each_row() %
         units();
}

Snapshot LevelAndSlope::describe(const arma::vec& effects) const {
  return describe_curves(
      *trait_, spline_,
      model_.centre() + model_.unit() * mean_basis_ * effects.head(mean_basis_.n_cols),
      arma::join_rows(arma::ones(spline_.size()), arma::vec(spline_.line(model_.time_centre()))),
      effects_by_term(effects));
}

std::vector<double> LevelAndSlope::covariate_effects(const arma::vec& effects) const {
  const Index count = trait_->covariates.names().size();
  if (count == 0) return {};
  return flat(arma::reshape(arma::vec(describe(effects).at("curve_covariates")), count + 1, 2)
                  .eval()
                  .tail_rows(count));
}

std::vector<double> LevelAndSlope::variances(const arma::mat22& ratio, double variance) const {
  const arma::rowvec2 squares = variance * arma::square(units());
  return {squares[0], squares[0] * ratio(0, 0), squares[1] * ratio(1, 1),
          ratio(0, 1) / std::sqrt(ratio(0, 0) * ratio(1, 1) + 1e-300), model_.time_centre()};
}

void check_visits(const Trait& trait) { const LevelAndSlope curves(trait); }

/// The estimates' covariance is the inverse of the information.
TwoStep::TwoStep(const Trait& trait) {
  const LevelAndSlope curves(trait);
  const MixedModel& model = curves.model();
  const LevelAndSlope::NullFit null = curves.fit_without_markers();
  arma::vec of_the_mean = null.fit.effects;
  of_the_mean.tail(2 * trait.covariates.names().size()).zeros();
  const auto inverses = [](const arma::mat& all) -> arma::mat {
    return arma::join_rows(all.col(2), -all.col(1), all.col(0)).eval().each_col() /
           (all.col(0) % all.col(2) - arma::square(all.col(1)));
  };
  const arma::mat estimates =
      MixedModel::times(inverses(model.moments()), model.left(model.sums(), of_the_mean))
          .each_row() %
      curves.units();
  const arma::mat covariances = inverses(null.weights.information);
  for (Index individual = 0; individual < estimates.n_rows; ++individual) {
    const bool has_slope = trait.visits.has_slope(individual);
    for (const Index term : {0, 1}) {
      values[term].push_back(has_slope ? estimates(individual, term) : NAN);
      weights[term].push_back(has_slope ? 1 / covariances(individual, 2 * term) : NAN);
    }
  }
  level_time = model.time_centre();
}

}  // namespace winnow
