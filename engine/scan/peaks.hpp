#pragma once

#include "engine/data/partition.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

/// A chromosome's best marker, and the ends of its support interval: the first markers beyond the
/// outermost ones whose LOD is within 1.5 of the best one's.
struct Peak {
  Index marker = 0;
  Index first = 0;
  Index last = 0;
};

/// One for each chromosome that has a test, the best first: by the LOD that permutations
/// reproduce if `are_permuted`, and else by the p-value.
std::vector<Peak> find_peaks(std::span<const Test> tests, const Partition& chromosomes,
                             bool are_permuted);

}  // namespace winnow
