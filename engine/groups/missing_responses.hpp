#pragma once

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"
#include "engine/groups/covariance.hpp"

namespace winnow {

/// Draws the values that some individuals lack, given their other traits. `responses` are the
/// traits as completed so far, and `residuals` what the markers leave of them; both take the
/// changes.
void draw_missing_responses(const Design& design, std::span<const Trait> traits,
                            const Covariance& covariance, std::span<Response> responses,
                            std::span<Residual> residuals, RandomPool& random);

}  // namespace winnow
