#pragma once

#include "engine/data/design.hpp"
#include "engine/data/partition.hpp"

namespace winnow {

/// Cuts each chromosome into regions, without looking at the trait, so that markers which could
/// stand in for each other stay together. It maximises the sum, over pairs in the same region, of
/// r^8 - 0.05, where r is their correlation. Markers that are set aside play no part.
/// Collective over the team.
Partition find_regions(const Design& design, Index threads);

}  // namespace winnow
