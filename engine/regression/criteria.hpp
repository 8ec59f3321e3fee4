#pragma once

#include <cmath>

#include "engine/regression/options.hpp"

namespace winnow {

/// What an information criterion needs to know of a fit.
struct FitSize {
  double observations = 0;  ///< individuals times traits
  double deviance = 0;      ///< or the residual sum of squares
  double df = 0;            ///< with the intercept and covariates
  double selected = 0;      ///< markers, or groups if the penalty is on those
  double contenders = 0;
  bool is_wide = false;        ///< whether there are as many markers as degrees of freedom
  bool is_likelihood = false;  ///< whether the deviance is -2 ln L

  /// For one of the three information criteria.
  double criterion(Tuning tuning) const;
  /// Where the markers could fit exactly, the criteria fall without end as they come to do so.
  bool is_too_large() const { return is_wide && selected > 0 && 2 * df > observations; }
};

}  // namespace winnow
