#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

using MarkerSet = std::vector<Index>;  ///< ascending

/// For each of `leads`, the set of it and its best proxies (r^2 > 0.5) anywhere in the genome.
/// Takes a few passes over the genotypes, however many leads there are.
/// Collective over the team.
std::vector<MarkerSet> find_proxies(DesignAlgebra& algebra, std::span<const Index> leads);

}  // namespace winnow
