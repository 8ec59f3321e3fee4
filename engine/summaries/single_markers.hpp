#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// For each marker, log10 of the Bayes factor of a model with it alone against one with none,
/// averaged over the variance ratios 0.01, 0.04 and 0.16. Collective over the team.
std::vector<double> log10_bayes_factors_alone(DesignAlgebra& algebra, const Response& response);

}  // namespace winnow
