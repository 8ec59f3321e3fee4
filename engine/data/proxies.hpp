#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

using MarkerSet = std::vector<Index>;  ///< ascending

/// For each of `leads` that has a proxy (r^2 > 0.5) far off in the marker order, the set of it and
/// its best proxies. Takes a few passes over the genotypes, however many leads there are.
/// Collective over the team.
std::vector<MarkerSet> find_distant_proxies(DesignAlgebra& algebra, std::span<const Index> leads);

}  // namespace winnow
