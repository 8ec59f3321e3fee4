#include "engine/likelihoods/logistic.hpp"

#include <algorithm>
#include <utility>

#include "engine/error.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"
#include "kernels/logistic_sums.hpp"

namespace winnow {

LogisticRegression::LogisticRegression(const Trait& trait, const RowSet& rows, Index more_columns,
                                       std::span<const Index> individuals)
    : rows_(rows.mask().size() * kernels::tile_rows),
      covariates_(trait.covariates.columns()),
      outcomes_(rows_),
      counts_(rows.ones().values),
      offsets_(rows_),
      columns_(rows_ * (covariates_ + more_columns)),
      residuals_(rows_),
      weights_(rows_),
      scratch_(rows_) {
  for (Index at = 0; const Index row : rows.rows()) {
    const Index individual = individuals.empty() ? at : individuals[at];
    outcomes_[row] = trait.observed[individual];
    for (Index index = 0; index < covariates_; ++index)
      column(index)[row] = trait.covariates.direction(index)[individual];
    ++at;
  }
}

LogisticFit LogisticRegression::fit(std::vector<double> start) {
  return maximise(std::move(start), 0, false);
}

LogisticFit LogisticRegression::fit_penalised(std::vector<double> start, Index held) {
  return maximise(std::move(start), held, true);
}

/// Newton's method with halving. Along a direction that separates, the steps stay long while their
/// gain dies away.
LogisticFit LogisticRegression::maximise(std::vector<double> start, Index held, bool is_penalised) {
  constexpr Index most_steps = 200;
  const Index last = start.size() - 1;
  LogisticFit fit{std::move(start)};
  fit.log_likelihood = evaluate(fit.coefficients, is_penalised);
  fit.is_aliased = information_.is_aliased(last);
  std::vector<double> step;
  for (Index count = 0; count < most_steps; ++count) {
    step.assign(slopes_.data(), slopes_.data() + slopes_.size() - held);
    information_.solve(step);
    kernels::add_scaled(1, step.data(), std::span(fit.coefficients).first(step.size()));
    const double gain = kernels::dot(step, slopes_.data());
    if (gain < 1e-14) break;
    // With many columns the information costs far more than the slopes, and hardly changes.
    if (count == 0 && !is_penalised && step.size() >= 8 && gain < 10) coast(fit.coefficients, gain);

    const double least = fit.log_likelihood - 1e-9 * (1 + std::abs(fit.log_likelihood));
    fit.log_likelihood = evaluate(fit.coefficients, is_penalised);
    for (int halving = 1; !(fit.log_likelihood >= least) && halving < 50; ++halving) {
      kernels::add_scaled(-std::ldexp(1, -halving), step.data(),
                          std::span(fit.coefficients).first(step.size()));
      fit.log_likelihood = evaluate(fit.coefficients, is_penalised);
    }
  }
  fit.standard_error = information_.inverse_diagonal(last);
  fit.is_unbounded = !fit.is_aliased && held == 0 &&
                     (information_.is_aliased(last) ||
                      std::abs(step.back()) * kernels::largest_magnitude(column(last)) > 0.01);
  return fit;
}

void LogisticRegression::coast(std::vector<double>& coefficients, double gain) {
  for (std::vector<double> step; gain > 1e-13;) {
    sum(coefficients, nullptr);
    information_.solve(step = slopes_);
    const double earlier_gain = std::exchange(gain, kernels::dot(step, slopes_.data()));
    if (!(gain < earlier_gain / 30)) return;
    kernels::add_scaled(1, step.data(), coefficients);
  }
}

double LogisticRegression::sum(std::span<const double> coefficients, double* products) {
  slopes_.resize(coefficients.size());
  return kernels::sum_logistic({rows_, columns_.data(), coefficients, offsets_.data(),
                                outcomes_.data(), counts_.data(), residuals_.data(),
                                weights_.data(), products, slopes_.data()});
}

double LogisticRegression::evaluate(std::span<const double> coefficients, bool is_penalised) {
  const Index count = coefficients.size();
  std::vector<double> products(count * (count + 1) / 2);
  double log_likelihood = sum(coefficients, products.data());
  information_.clear();
  for (Index at = 0; at < count; ++at) {
    information_.append({&products[at * (at + 1) / 2], at + 1}, 1e-10);
    if (is_penalised && !information_.is_aliased(at)) {
      log_likelihood -= std::log(information_.inverse_diagonal(at));
    }
  }
  if (is_penalised) add_leverages();
  return log_likelihood;
}

/// The slope of Firth's penalty: each individual counts half its leverage more, both ways.
void LogisticRegression::add_leverages() {
  Vector orthonormal = columns_;
  std::ranges::fill(scratch_, 0);
  for (Index at = 0; at < information_.size(); ++at) {
    const std::span own(&orthonormal[at * rows_], rows_);
    for (Index other = 0; other < at; ++other) {
      kernels::add_scaled(-information_.row(at)[other], &orthonormal[other * rows_], own);
    }
    for (Index row = 0; row < rows_; ++row) {
      own[row] *= information_.inverse_diagonal(at);
      scratch_[row] += weights_[row] * own[row] * own[row];
    }
  }
  for (Index row = 0; row < rows_; ++row) {
    scratch_[row] *= counts_[row] > 0 ? 0.5 - outcomes_[row] + residuals_[row] / counts_[row] : 0;
  }
  for (Index at = 0; at < slopes_.size(); ++at)
    slopes_[at] += kernels::dot(scratch_, column(at).data());
}

std::span<const double> LogisticRegression::weighted(std::span<const double> values) {
  kernels::for_each(rows_, [=, to = scratch_.data(), weights = weights_.data()](Index row) {
    to[row] = values[row] * weights[row];
  });
  return scratch_;
}

void LogisticRegression::project_and_weigh(std::span<double> values) {
  const std::span products = weighted(values);
  std::vector<double> fitted(information_.size());
  for (Index at = 0; at < fitted.size(); ++at)
    fitted[at] = kernels::dot(products, column(at).data());
  information_.solve(fitted);
  for (Index at = 0; at < fitted.size(); ++at)
    kernels::add_scaled(-fitted[at], column(at).data(), values);
  std::ranges::copy(weighted(values), values.begin());
}

LogisticFit fit_covariates(LogisticRegression& regression, const Trait& trait) {
  LogisticFit fit = regression.fit(std::vector<double>(regression.covariates()));
  if (fit.log_likelihood > -1e-3) {
    throw InputError(
        "trait '{}': the covariates separate all cases from all controls, which leaves nothing for "
        "markers to explain; choose others with --covar-name",
        trait.name);
  }
  return fit;
}

}  // namespace winnow
