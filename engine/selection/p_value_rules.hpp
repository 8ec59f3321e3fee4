#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

// P-values go in and out as decimal logarithms.

/// Meinshausen, Meier and Bühlmann's adaptive quantile of the adjusted p-values of so many splits.
/// Those that are not listed are 1. One split keeps its own.
double log10_p_of_splits(std::vector<double> log10_p, Index splits);

std::vector<bool> at_most(double level, std::span<const double> log10_p);

/// Holm's adjustment among so many tests, of which those that are 1 may be more or fewer than
/// listed.
std::vector<double> log10_holm(std::span<const double> log10_p, Index tests);

}  // namespace winnow
