#pragma once

#include "engine/regression/path.hpp"

namespace winnow {

/// Folds for tuning, for each of a trait's individuals. Families stay together; without families,
/// cases and controls are each spread evenly.
Variable tuning_folds(const Trait& trait, Index count, std::uint64_t seed);

/// A trait without one fold, and the means to judge a fit on that fold.
class Validation {
 public:
  /// Appends what is left to `training`. Throws an InputError if that is too little to fit.
  Validation(const Trait& trait, const Variable& folds, Index fold, std::vector<Trait>& training);

  /// The sum of the fold's weights.
  double weight() const { return weight_; }
  /// The sum of its squared errors, or its deviance. `genetic_values` are by stored row.
  double loss(const Estimate& estimate, std::span<const double> genetic_values,
              bool is_logistic) const;

 private:
  const Trait& whole_;
  std::vector<Index> held_out_;  ///< among its individuals
  double weight_ = 0;
  /// As many combinations of the covariates as the other folds can tell apart, for everybody.
  std::vector<Covariate> covariates_;
};

struct ValidationCurve {
  std::vector<double> means;
  std::vector<double> standard_errors;
  /// A fold was cut short past its own best fit, but not clearly past that of all.
  bool ends_too_soon = false;

  /// Takes the findings of each fold's PathJob.
  static ValidationCurve of(std::span<const Snapshot> folds);
  /// The point with the least loss, or the first within a standard error of it.
  Index best(bool within_one_error) const;
};

}  // namespace winnow
