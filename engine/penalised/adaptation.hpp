#pragma once

#include <optional>

#include "engine/data/regressors.hpp"
#include "engine/penalised/loss.hpp"

namespace winnow {

/// The adaptive lasso's penalty on a column is in proportion to 1 / |effect| in a first lasso.
struct Adaptation {
  /// Fits that lasso, and stretches the columns so that a plain penalty becomes the adaptive one.
  /// Unless the `divisor` is given, it makes the weights' mean 1. Collective over the team.
  Adaptation(Regressors& regressors, Loss& loss, double lambda, bool tracks_entries,
             std::optional<double> given_divisor = {});

  double divisor = 0;           ///< for effects in the trait's units
  std::vector<double> weights;  ///< NaN for a column that is left out
  std::vector<double> entry_lambdas;
};

}  // namespace winnow
