#include "engine/data/covariates.hpp"

#include <algorithm>
#include <armadillo>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// R's lm uses the same share of a column's norm.
constexpr double collinearity_tolerance = 1e-7;

/// `triangle` is the R factor of the centred columns, each scaled to norm 1.
void refuse_collinear(const arma::mat& triangle, const std::vector<std::string>& names) {
  for (Index column = 1; column < names.size(); ++column) {
    if (std::abs(triangle(column, column)) > collinearity_tolerance) continue;
    const arma::span earlier(0, column - 1);
    const arma::vec weights = arma::solve(arma::trimatu(triangle(earlier, earlier)),
                                          triangle(earlier, column), arma::solve_opts::fast);
    const auto stem = [&](Index index) {
      return fmt::format("'{}'", names[index].substr(0, names[index].find('[')));
    };
    std::vector<std::string> partners;
    for (Index other = 0; other < column; ++other) {
      if (std::abs(weights[other]) > 1e-6 && stem(other) != stem(column) &&
          !std::ranges::contains(partners, stem(other))) {
        partners.push_back(stem(other));
      }
    }
    throw InputError("covariate {} is collinear with {}; leave one of them out of --covar-name",
                     stem(column), fmt::join(partners, ", "));
  }
}

}  // namespace

CovariateBasis::CovariateBasis(Index individuals, const std::vector<Covariate>& covariates,
                               std::vector<double> weights)
    : individuals_(individuals), weights_(std::move(weights)) {
  if (!weights_.empty()) {
    unit_weight_ = static_cast<double>(individuals) / kernels::sum(weights_);
    for (double& weight : weights_) weight *= unit_weight_;
    median_weight_ = arma::median(arma::vec(weights_));
  }
  const arma::vec shares =
      weights_.empty() ? arma::vec(arma::ones(individuals)) : arma::vec(weights_);
  const arma::vec roots = arma::sqrt(shares);
  const Index count = covariates.size();
  arma::mat centred(individuals, count);
  arma::mat triangle(count + 1, count + 1, arma::fill::zeros);
  arma::rowvec norms(count);
  triangle(0, 0) = std::sqrt(static_cast<double>(individuals));
  directions_.assign(individuals, 1 / triangle(0, 0));
  for (Index column = 0; column < count; ++column) {
    const arma::vec values(covariates[column].values);
    const double mean = arma::mean(values % shares);
    names_.push_back(covariates[column].name);
    if (values.min() == values.max()) {
      throw InputError(
          "covariate '{}' is constant, and so collinear with the intercept; leave it out of "
          "--covar-name",
          names_.back());
    }
    norms[column] = arma::norm((values - mean) % roots);
    centred.col(column) = (values - mean) % roots / norms[column];
    triangle(0, column + 1) = mean * triangle(0, 0);
  }
  if (count > 0) {
    arma::mat basis;
    arma::mat factor;
    arma::qr_econ(basis, factor, centred);
    refuse_collinear(factor, names_);
    triangle.submat(1, 1, count, count) = factor.each_row() % norms;
    basis.each_col() /= roots;
    directions_.append_range(basis);
  }
  triangle_.assign_range(triangle);
}

std::vector<double> CovariateBasis::weighted(std::span<const double> values) const {
  std::vector<double> products(values.begin(), values.end());
  for (Index row = 0; row < weights_.size(); ++row) products[row] *= weights_[row];
  return products;
}

std::vector<double> CovariateBasis::functional(Index index) const {
  return weighted(direction(names_.size() + 1 - size() + index));
}

void CovariateBasis::root(std::span<double> values) const {
  for (Index row = 0; row < weights_.size(); ++row) values[row] *= std::sqrt(weights_[row]);
}

void CovariateBasis::unroot(std::span<double> values) const {
  for (Index row = 0; row < weights_.size(); ++row) values[row] /= std::sqrt(weights_[row]);
}

CovariateBasis CovariateBasis::reweighted(std::span<const double> factors) const {
  std::vector<Covariate> covariates;
  for (const std::string& name : names_) {
    const std::span values = direction(covariates.size() + 1);
    covariates.push_back({name, {values.begin(), values.end()}});
  }
  return {individuals_, covariates, weighted(factors)};
}

void CovariateBasis::reorder(std::span<const Index> order) {
  weights_ = among(weights_, order);
  for (Index column = 0; column < columns(); ++column) {
    std::ranges::copy(among(direction(column), order), &directions_[column * individuals_]);
  }
}

std::vector<double> CovariateBasis::residual_shares() const {
  std::vector<double> shares(individuals_, 1);
  for (Index column = 0; column < columns(); ++column) {
    const std::vector<double> products = weighted(direction(column));
    for (Index row = 0; row < individuals_; ++row)
      shares[row] -= products[row] * direction(column)[row];
  }
  return shares;
}

double CovariateBasis::squares(std::span<const double> values) const {
  return kernels::dot(weighted(values), values.data());
}

std::vector<double> CovariateBasis::project_out(std::span<double> values) const {
  std::vector<double> coordinates;
  for (Index column = 0; column <= names_.size(); ++column) {
    const double* along = direction(column).data();
    coordinates.push_back(weights_.empty() ? kernels::dot(values, along)
                                           : kernels::dot(weighted(values), along));
    kernels::add_scaled(-coordinates.back(), along, values);
  }
  return coordinates;
}

void CovariateBasis::to_coefficients(std::span<double> coordinates) const {
  for (Index column = coordinates.size(); column-- > 0;) {
    const double* entries = &triangle_[column * coordinates.size()];
    coordinates[column] /= entries[column];
    kernels::add_scaled(-coordinates[column], entries, coordinates.first(column));
  }
}

}  // namespace winnow
