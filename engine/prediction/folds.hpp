#pragma once

#include <span>

#include "engine/data/variable.hpp"
#include "kernels/tile.hpp"

namespace winnow {

/// A factor whose levels are `count` folds of nearly equal size, for those individuals that are
/// `members`. Individuals with the same level of `families` stay together, and those with none get
/// no fold; if there are no more families than folds, each is a fold under its own name. `families`
/// may be null.
Variable draw_folds(const std::vector<bool>& members, const Variable* families, Index count,
                    std::uint64_t seed);

}  // namespace winnow
