#pragma once

#include <span>

#include "kernels/tile.hpp"

namespace winnow {

/// An individual, predicted by a fit that did not see it.
struct HeldOut {
  Index individual = 0;
  Index fold = 0;
  double observed = 0;
  double genetic_value = 0;
  double prediction = 0;
  double baseline = 0;  ///< the prediction without the markers
  double time = 0;
};

/// NaN where too few individuals, or too little variation, leave a measure undefined.
struct Accuracy {
  Index count = 0;
  double correlation = 0;
  double mean_squared_error = 0;
  double slope = 0;  ///< of the observed values on the predictions
  /// Of the genetic values with what the intercept, covariates and random effects leave.
  double marker_correlation = 0;
  /// For a binary trait: the chance that a case is predicted above a control.
  double area_under_curve = 0;

  static Accuracy of(std::span<const HeldOut> predictions, bool is_binary);
};

}  // namespace winnow
