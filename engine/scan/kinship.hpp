#pragma once

#include <armadillo>

#include "engine/data/design.hpp"

namespace winnow {

/// Some markers of a whole Design, a row for each: with the covariates projected out, and times
/// the roots of the records' weights. They keep the Design's scale.
arma::mat projected_rows(const Design& design, MarkerRange markers);

/// The sum of x x' over the usable markers, centred but not scaled and otherwise as above.
/// Collective over the team.
arma::mat kinship_of(const Design& design, Index threads);

/// A kinship K by its eigenvectors, for traits whose rooted residuals have a covariance in
/// proportion to V = I + ratio * K. The eigenvalues have a mean of 1.
struct Kinship {
  explicit Kinship(const arma::mat& sums);

  /// The eigenvalues of V's inverse, at the ratio that the residuals have by REML.
  arma::vec precisions(std::span<const double> rooted, Index df) const;
  /// The matrix with K's eigenvectors and these eigenvalues, times some columns.
  arma::mat times(const arma::vec& factors, const arma::mat& columns) const;

  arma::vec eigenvalues;
  arma::mat eigenvectors;
};

/// The markers are taken this many at a time.
inline constexpr Index kinship_batch = 512;

}  // namespace winnow
