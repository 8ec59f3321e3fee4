#pragma once

#include "engine/data/trait.hpp"

namespace winnow {

/// Throws an InputError if one of the traits of a joint fit is a sum of multiples of the others, so
/// that their residuals have no covariance to invert.
void refuse_dependent_traits(std::span<const Trait> traits);

}  // namespace winnow
