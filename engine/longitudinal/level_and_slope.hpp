#pragma once

#include "engine/longitudinal/curve_findings.hpp"
#include "engine/longitudinal/mixed_model.hpp"

namespace winnow {

/// The MixedModel in which markers act: a spline for the mean curve, and a level and a slope for
/// each covariate and individual.
class LevelAndSlope {
 public:
  /// The spline has ten functions, or forty if those fit clearly better. Throws an InputError if
  /// the visits are too few for it.
  explicit LevelAndSlope(const Trait& trait);

  const MixedModel& model() const { return model_; }

  /// By REML, without markers.
  struct NullFit {
    arma::vec factor{1, 0, 0.5};
    MixedModel::Weights weights{};
    MixedModel::Fit fit{};
    double variance = 0;
  };
  NullFit fit_without_markers() const;

  /// What turns a level and a slope into the trait's units, and those per unit of time.
  arma::rowvec2 units() const { return {model_.unit(), model_.unit() / model_.time_unit()}; }
  /// Of the fixed effects, as describe_curves() has it.
  Snapshot describe(const arma::vec& effects) const;
  /// The covariates' levels, and then their slopes, in the trait's units.
  std::vector<double> covariate_effects(const arma::vec& effects) const;
  /// As variance_names has them.
  std::vector<double> variances(const arma::mat22& ratio, double variance) const;

 private:
  LevelAndSlope(const Trait& trait, Index functions);
  arma::mat effects_by_term(const arma::vec& effects) const;

  const Trait* trait_;
  Spline spline_;
  arma::mat mean_basis_;  ///< the spline's functions that the visits can tell apart
  MixedModel model_;
};

}  // namespace winnow
