#pragma once

#include <span>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// One pass over the rows of a logistic regression. Vectors have `rows` entries, a multiple of
/// `tile_rows`, and start on a cache line.
struct LogisticPass {
  Index rows = 0;
  const double* columns = nullptr;  ///< one after another
  std::span<const double> coefficients;
  const double* offsets = nullptr;
  const double* outcomes = nullptr;  ///< 0 or 1
  const double* counts = nullptr;    ///< how many individuals a row stands for

  // These are written, the first two times the counts.
  double* residuals = nullptr;    ///< outcomes less probabilities
  double* weights = nullptr;      ///< the outcomes' variances
  double* information = nullptr;  ///< X'WX: its lower triangle, row after row; unless null
  double* slopes = nullptr;       ///< X' residuals
};

/// Returns the log likelihood. Works a tile of rows at a time, so that all columns' parts stay in
/// the first-level cache.
double sum_logistic(const LogisticPass& pass);

}  // namespace winnow::kernels
