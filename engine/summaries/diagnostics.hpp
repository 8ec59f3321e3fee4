#pragma once

#include <span>

#include "kernels/tile.hpp"

namespace winnow {

/// One scalar's posterior, and how well its chains mixed.
struct DrawSummary {
  double mean = 0;
  double sd = 0;
  double lower = 0;  ///< of the central 95% interval
  double upper = 0;
  /// Rank-normalised split R-hat, the larger of the bulk and folded forms, and the bulk effective
  /// sample size (Vehtari et al. 2021). NaN if all draws are equal or a chain has fewer than 4.
  double rhat = 0;
  double ess = 0;
};

/// `draws` holds `chains` chains of equal length, one after another.
DrawSummary summarise_draws(std::span<const double> draws, Index chains);

}  // namespace winnow
