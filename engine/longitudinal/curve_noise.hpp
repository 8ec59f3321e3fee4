#pragma once

#include "engine/longitudinal/curve_findings.hpp"
#include "engine/longitudinal/curve_models.hpp"

namespace winnow {

/// The visits as the varying-coefficient model sees them: about the pooled mean curve, with a
/// standard deviation of 1. Each individual has a random curve of its own, and autoregressive
/// noise. A symmetric matrix is packed as its upper triangle, by columns.
class CurveNoise {
 public:
  /// Throws an InputError for tied times under autoregression.
  CurveNoise(const Trait& trait, const VaryingOptions& options, const PriorOptions& priors);

  Index size() const { return functions_.n_cols; }
  const Spline& spline() const { return spline_; }
  /// On the spline: a constant, a line, and then what is rough. In each block their squares sum to
  /// 1 on average over the visits.
  const arma::mat& functions() const { return functions_; }
  const arma::vec& pooled_mean() const { return pooled_mean_; }
  double unit() const { return unit_; }
  /// The residual variance, the autocorrelation, the individuals' variance and the time step, in
  /// the trait's units.
  std::vector<double> parameters() const;

  /// Given each individual's coefficients, with a row for each.
  struct Reduced {
    arma::mat information;  ///< packed, in a column for each
    arma::mat scores;       ///< the same
    double deviance = 0;
  };
  Reduced reduce(const arma::mat& coefficients) const {
    return reduce(values_less(coefficients), noise_, factor_);
  }
  /// Lowers the expected deviance, where those coefficients have these packed covariances. Returns
  /// by how much.
  double improve(const arma::mat& coefficients, const arma::mat& covariances);

  arma::mat unpack(const double* packed) const;
  /// The indices of the packed entries in a whole matrix.
  const arma::uvec& upper() const { return upper_; }

 private:
  arma::vec values_less(const arma::mat& coefficients) const;
  /// `noise` is the innovations' log variance and the autocorrelation's logit; `factor` has the
  /// random curves' independent parts.
  Reduced reduce(const arma::vec& values, const arma::vec& noise, const arma::mat& factor) const;
  std::pair<double, double> variance_and_correlation(const arma::vec& noise) const;
  arma::mat scoring_step(const Reduced& reduced, const arma::mat& covariances, double length) const;

  const Visits* visits_;
  Spline spline_;
  arma::mat functions_;
  arma::mat columns_;  ///< their values at each visit
  arma::vec pooled_mean_;
  double unit_ = 1;
  arma::vec values_;
  double time_step_ = 1;  ///< the median gap
  Index random_terms_;
  std::optional<double> fixed_variance_;
  std::optional<double> fixed_correlation_;
  arma::vec noise_{-1, 0};
  arma::mat factor_;
  arma::uvec upper_;
};

}  // namespace winnow
