#pragma once

#include <armadillo>

namespace winnow {

/// Where individuals' curves are no lines, their scores vary more or less than a MixedModel says,
/// by when they were seen. That misleads the test of a marker whose carriers drop out early.
///
/// Returns each individual's `information`, rescaled to the scores of those with like `mean_times`;
/// or nothing, if the `expected` variances hold: the information less what the fixed effects take.
/// A symmetric matrix has the columns 00, 01 and 11.
arma::mat observed_score_variances(const arma::mat& scores, const arma::mat& information,
                                   const arma::mat& expected, const arma::vec& mean_times);

/// Of those three entries.
inline arma::mat22 symmetric(const double* entries) {
  return {{entries[0], entries[1]}, {entries[1], entries[2]}};
}

inline arma::mat22 inverse_of_lower(const arma::mat22& lower) {
  return {{1 / lower(0, 0), 0}, {-lower(1, 0) / (lower(0, 0) * lower(1, 1)), 1 / lower(1, 1)}};
}

/// The lower triangular T with T `from` T' = `to`.
arma::mat22 rescaling(const arma::mat22& from, const arma::mat22& to);

}  // namespace winnow
