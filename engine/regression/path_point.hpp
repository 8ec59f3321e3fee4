#pragma once

#include "engine/regression/criteria.hpp"

namespace winnow {

/// One fit along a path.
struct PathPoint {
  FitSize size;
  double lambda = NAN;
  double objective = NAN;
  double with_effects = 0;  ///< how many columns
  /// The column that a stepwise move added, or the one that it removed.
  double added = NAN;
  double removed = NAN;
  /// The loss in cross-validation, which is not flattened.
  double cv = NAN;
  double cv_error = NAN;

  void flatten(std::vector<double>& numbers) const;
  static std::vector<PathPoint> unflatten(std::span<const double> numbers);
};

}  // namespace winnow
