#pragma once

#include "engine/data/regressors.hpp"
#include "engine/data/trait.hpp"
#include "engine/regression/path_point.hpp"

namespace winnow {

/// One trait's effects on the Design's columns, and its intercept and covariates' effects, all in
/// the trait's units.
struct Estimate {
  std::vector<Effect> effects;
  std::vector<double> coefficients;
  double deviance = 0;
};

/// A sequence of fits, from which tuning chooses one. Collective over the team.
class Path {
 public:
  virtual ~Path() = default;

  /// Moves to the next point, or at first to the first. False if there is none.
  virtual bool advance() = 0;
  /// Exact degrees of freedom may cost more than the fit; without, they are a bound.
  virtual PathPoint point(bool with_exact_df) = 0;
  virtual std::vector<Estimate> estimates() = 0;

  /// Remembers the present point.
  virtual void mark() = 0;
  /// Returns to that point, and makes it as exact as can be. Adds what only this kind of path knows
  /// to the findings, as PathJob describes them.
  virtual void conclude(Snapshot& findings) = 0;
};

/// Least squares and stepwise selection. `guide` is the criterion that chooses moves and ends the
/// search; without one, a search in one direction goes as far as it can.
std::unique_ptr<Path> stepwise_path(Regressors& regressors, const Trait& trait,
                                    const RegressionOptions& options, std::optional<Tuning> guide,
                                    bool with_tests);

struct PenalisedSetup {
  bool is_logistic = false;
  bool is_rough = false;  ///< its points need only predict
  std::span<const Index> group_of;
  /// Of the lasso whose effects weigh an adaptive penalty.
  std::optional<double> first_lambda;
  /// Made from the data if empty.
  std::vector<double>& lambdas;
};

std::unique_ptr<Path> penalised_path(Regressors& regressors, std::span<const Trait> traits,
                                     const RegressionOptions& options, const PenalisedSetup& setup);

}  // namespace winnow
