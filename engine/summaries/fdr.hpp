#pragma once

#include <span>
#include <vector>

namespace winnow {

/// The Bayesian false discovery rate of the shortest list, by falling probability, that holds each
/// item and all its ties. Selecting those at or below a level controls the rate at that level.
std::vector<double> bayesian_q_values(std::span<const double> probabilities);

}  // namespace winnow
