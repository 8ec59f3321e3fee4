#pragma once

#include <armadillo>

#include "engine/data/design_algebra.hpp"
#include "engine/data/trait.hpp"
#include "engine/prediction/spline.hpp"

namespace winnow {

// What the longitudinal models share between a Design and their findings.

/// A trait's intercept and covariates as uncorrelated columns whose squares average 1.
arma::mat covariate_columns(const Trait& trait);
/// Every function's value, in a column for each time.
arma::mat spline_columns(const Spline& spline, std::span<const double> times);
/// The Design's column among its individuals. Collective over the team.
arma::vec marker_column(DesignAlgebra& algebra, Index marker);
/// X' times each column of the values, for these markers. Collective over the team.
arma::mat marker_scores(DesignAlgebra& algebra, std::span<const Index> markers,
                        const arma::mat& values, Precision precision);

/// The "curve_knots", "curve_mean" and "curve_terms" of a CurveShape, and the "curve_covariates"
/// of each term. The terms are columns of spline coefficients, and so are the effects of
/// covariate_columns() on them. Mean and effects are in the trait's units.
Snapshot describe_curves(const Trait& trait, const Spline& spline, const arma::vec& mean,
                         const arma::mat& terms, arma::mat effects);

inline std::vector<double> flat(const arma::mat& values) { return {values.begin(), values.end()}; }

}  // namespace winnow
