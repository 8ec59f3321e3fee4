#pragma once

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// Sure independence screening: the `count` markers that explain most of the traits alone, in
/// ascending order. In each further round, the traits are first cleared of what a forward search
/// finds among the markers kept so far. Collective over the team.
std::vector<Index> screen_markers(const Design& design, std::span<const Trait> traits, Index count,
                                  Index rounds, Index threads);

/// What a forward search by the extended BIC leaves of a trait. Collective over the team.
Residual beyond_main_effects(const Design& design, const Trait& trait, Index threads);

}  // namespace winnow
