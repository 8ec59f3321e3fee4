#pragma once

#include <armadillo>
#include <functional>

#include "engine/data/visits.hpp"

namespace winnow {

/// y = F a + Z (g + b) + e for each individual, where Z is 1 and the standardised time, g is a
/// known level and slope, and b a random one with the covariance `ratio` * var(e). The visits are
/// reduced once to a few sums for each individual.
class MixedModel {
 public:
  /// Fills a row of F, given an individual and one of its visits. F must be able to fit a constant.
  using RowOf = std::function<void(Index, Index, std::span<double>)>;
  MixedModel(const Visits& visits, Index fixed, const RowOf& row_of);

  double visits() const { return visits_; }
  /// y is the values less `centre`, over `unit`; and so is the time.
  double centre() const { return centre_; }
  double unit() const { return unit_; }
  double time_centre() const { return time_centre_; }
  double time_unit() const { return time_unit_; }
  /// Makes the unit the standard deviation about F's fit. Throws an InputError if there is none.
  void standardise();

  /// Of y - Z g: Z' times it by individual, F' times it, and its squares.
  struct Sums {
    arma::mat own;
    arma::vec fixed;
    double squares = 0;
  };
  const Sums& sums() const { return sums_; }
  Sums less(const arma::mat& genetic) const;

  /// By individual, for a residual variance of 1. A symmetric matrix has the columns 00, 01 and 11.
  struct Weights {
    arma::mat information;  ///< Z' V^-1 Z
    arma::mat spread;       ///< b's covariance given y
    double log_determinant = 0;

    /// The spread's lower Cholesky factor.
    arma::mat spread_root() const;
  };
  Weights weights(const arma::mat22& ratio) const;

  /// Generalised least squares.
  struct Fit {
    arma::mat
        root;  ///< upper Cholesky factor of F' V^-1 F and any penalty; empty if that is singular
    arma::vec effects;
    double squares = INFINITY;
  };
  Fit fit(const Weights& weights, const Sums& sums, const arma::mat& penalty = {}) const;
  /// -2 ln L at the best residual variance. `freedom` is the visits, less for REML the unpenalised
  /// columns.
  double deviance(const Weights& weights, const Fit& fit, double freedom) const;

  /// The random terms are none, the level, or both, and so these have 0, 1 or 3 entries of the
  /// ratio's Cholesky factor.
  static arma::mat22 ratio_of(const arma::vec& factor);
  // Each moves the factor to its optimum, and returns the deviance.
  double maximise_restricted(arma::vec& factor) const;
  double maximise(const Sums& sums, arma::vec& factor, double tolerance) const;

  /// Z' (y - Z g - F a), by individual.
  arma::mat left(const Sums& sums, const arma::vec& effects) const;
  /// The sum of the squares of y - Z g - F a - Z b.
  double squares(const Sums& sums, const arma::vec& effects, const arma::mat& random) const;
  /// Turns Z'r into Z' V^-1 r.
  arma::mat scores(const Weights& weights, const arma::mat& left) const {
    return left - times(moments_, times(weights.spread, left));
  }
  /// The same for each column of F: the level's and the slope's, side by side.
  arma::mat fixed_scores(const Weights& weights) const;
  /// Z'Z
  const arma::mat& moments() const { return moments_; }

  /// Each individual's symmetric matrix times its pair of numbers.
  static arma::mat times(const arma::mat& matrices, const arma::mat& pairs);

 private:
  double visits_;
  double centre_;
  double unit_ = 1;
  double time_centre_;
  double time_unit_;
  arma::mat moments_;
  std::array<arma::mat, 2> crossed_;  ///< the rows of Z'F
  arma::mat gram_;                    ///< F'F
  Sums sums_;
};

}  // namespace winnow
