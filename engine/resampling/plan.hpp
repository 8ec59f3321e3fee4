#pragma once

#include <cstdint>
#include <span>

#include "kernels/tile.hpp"

namespace winnow {

/// How a test draws its permutations, splits or perturbations.
struct ResamplingPlan {
  Index replicates = 0;  ///< none if there is no test
  std::uint64_t seed = 1;
  /// Each stored row's stratum, numbered from 0. Empty if all form one.
  std::span<const Index> stratum_of{};
  bool with_kinship = false;

  Index stratum(Index row) const { return stratum_of.empty() ? 0 : stratum_of[row]; }
};

}  // namespace winnow
