#include "engine/longitudinal/curve_findings.hpp"

#include "engine/data/among.hpp"

namespace winnow {

arma::mat covariate_columns(const Trait& trait) {
  arma::mat columns(trait.covariates.direction(0).size(), trait.covariates.columns());
  for (Index at = 0; at < columns.n_cols; ++at)
    std::ranges::copy(trait.covariates.direction(at), columns.colptr(at));
  return columns * std::sqrt(columns.n_rows);
}

arma::mat spline_columns(const Spline& spline, std::span<const double> times) {
  arma::mat columns(spline.size(), times.size());
  for (Index at = 0; at < times.size(); ++at)
    spline.evaluate(times[at], {columns.colptr(at), spline.size()});
  return columns;
}

arma::vec marker_column(DesignAlgebra& algebra, Index marker) {
  Residual column = algebra.design().zero_residual();
  algebra.subtract(std::array{Effect{marker, -1}}, column);
  return among(column.unprojected.values, algebra.design().rows().rows());
}

arma::mat marker_scores(DesignAlgebra& algebra, std::span<const Index> markers,
                        const arma::mat& values, Precision precision) {
  arma::mat scores(markers.size(), values.n_cols, arma::fill::zeros);
  const double largest = arma::abs(values).max();
  for (Index at = 0; at < values.n_cols; ++at) {
    // Markers are centred, and where all have the same times most such columns are constant.
    if (arma::range(values.col(at)) <= 1e-13 * largest) continue;
    algebra.score(algebra.design().residual_of({values.colptr(at), values.n_rows}), markers,
                  precision, {scores.colptr(at), markers.size()});
  }
  return scores;
}

Snapshot describe_curves(const Trait& trait, const Spline& spline, const arma::vec& mean,
                         const arma::mat& terms, arma::mat effects) {
  effects *= std::sqrt(trait.covariates.direction(0).size());
  for (Index term = 0; term < effects.n_cols; ++term)
    trait.covariates.to_coefficients({effects.colptr(term), effects.n_rows});
  return {{"curve_knots", spline.knots},
          {"curve_mean", flat(mean)},
          {"curve_terms", flat(terms)},
          {"curve_covariates", flat(effects)}};
}

}  // namespace winnow
