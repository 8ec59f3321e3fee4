#pragma once

#include "engine/regression/path.hpp"

namespace winnow {

/// Folds for tuning, for each of a trait's individuals. Families stay together; without families,
/// cases and controls are each spread evenly.
Variable tuning_folds(const Trait& trait, Index count, std::uint64_t seed);

/// Traits without one fold, and the means to judge a fit on that fold.
class Validation {
 public:
  /// The traits share their individuals. Throws an InputError if too little is left to fit.
  Validation(std::span<const Trait> traits, const Variable& folds, Index fold);

  std::span<const Trait> training() const { return training_; }
  /// The fold's share of the records' weights.
  double share() const { return share_; }

  /// The mean squared error, or the mean deviance. `genetic_values` are by stored row.
  double loss(Index trait, const Estimate& estimate, std::span<const double> genetic_values,
              bool is_logistic) const;

 private:
  std::span<const Trait> traits_;
  std::vector<Index> held_out_;  ///< among the traits' individuals
  double share_ = 0;
  /// As many combinations of the covariates as the other folds can tell apart, for everybody.
  std::vector<Covariate> covariates_;
  std::vector<Trait> training_;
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
