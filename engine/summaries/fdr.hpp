#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// The Bayesian false discovery rate of the shortest list, by falling probability, that holds each
/// item and all its ties. Selecting those at or below a level controls the rate at that level. NaN
/// stays NaN.
std::vector<double> bayesian_q_values(std::span<const double> probabilities);
/// How many that selects.
Index bayesian_discoveries(std::span<const double> probabilities, double rate);

}  // namespace winnow
