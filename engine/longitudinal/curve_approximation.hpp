#pragma once

#include "engine/longitudinal/curve_noise.hpp"

namespace winnow {

/// Variational Bayes for some curves together, at fixed parameters of the noise: first the
/// intercept's and the covariates', and then those of markers. Adding or removing one touches no
/// visit.
class CurveApproximation {
 public:
  CurveApproximation(const CurveNoise& noise, const arma::mat& covariates,
                     const PriorOptions& priors);

  /// Takes the noise's latest parameters, as reduced without any curves.
  void take(std::shared_ptr<const CurveNoise::Reduced> reduced);
  void add(const arma::vec& column, std::array<double, 2> variances);
  void remove(Index curve);
  /// Alternates between the curves and their variances. Returns the lower bound.
  double fit();

  Index curves() const { return columns_.n_cols; }
  const arma::mat& columns() const { return columns_; }
  double bound() const { return bound_; }
  /// A column for each curve.
  arma::mat means() const { return arma::reshape(mean_, noise_->size(), curves()); }
  arma::mat covariance(Index curve) const { return covariance_(span_of(curve), span_of(curve)); }
  /// What any marker would bring if its carriers were seen as everybody is: that of the intercept.
  arma::mat total_information() const { return information_(span_of(0), span_of(0)); }
  double wald(Index curve) const;
  /// A curve's scores and information without a prior of its own, beside all others.
  std::pair<arma::vec, arma::mat> evidence(Index curve) const;

  // By individual:
  arma::mat coefficients() const { return columns_ * means().t(); }
  arma::mat packed_covariances() const;
  /// In a row for each.
  arma::mat scores() const;

 private:
  arma::span span_of(Index curve) const {
    return arma::span(curve * noise_->size(), (curve + 1) * noise_->size() - 1);
  }
  /// Of a curve with itself and all earlier ones.
  void compute_information(Index curve);
  const InverseGammaPrior& prior_of(Index curve, Index block) const {
    return curve < covariates_ && block == 0 ? vague_ : prior_;
  }
  arma::vec precisions() const;

  const CurveNoise* noise_;
  std::shared_ptr<const CurveNoise::Reduced> reduced_;
  Index covariates_;
  InverseGammaPrior prior_;
  InverseGammaPrior vague_{.fixed = 100};
  arma::mat columns_;
  std::vector<std::array<Evidence, 2>> evidence_;  ///< on the variance of each curve's blocks
  arma::mat information_;
  arma::vec scores_;
  arma::vec mean_;
  arma::mat covariance_;
  double bound_ = 0;
};

}  // namespace winnow
