#pragma once

#include <optional>

#include "engine/data/design_algebra.hpp"

namespace winnow {

/// Proposes, for a marker, a neighbour on the map that could stand in for it: the closer their
/// linkage, the likelier.
class MarkerLinks {
 public:
  static constexpr Index reach = 24;  ///< markers on either side

  /// With `group_of`, only neighbours in other groups count.
  explicit MarkerLinks(std::span<const Index> group_of = {}) : group_of_(group_of) {}

  struct Proposal {
    Index marker;
    double log_ratio;  ///< of the chance of proposing the way back, to that of this one
  };
  /// Collective over the team.
  std::optional<Proposal> propose(Index marker, double uniform, DesignAlgebra& algebra);

 private:
  struct Links {
    std::uint32_t first = 0;  ///< among the `weights_`, which are the same both ways
    std::uint32_t last = 0;
    double total = 0;  ///< at least 1, once known; what the weights leave is the chance of no move
  };
  Links links_of(Index marker, DesignAlgebra& algebra);

  std::span<const Index> group_of_;
  std::vector<Links> links_;
  std::vector<std::pair<Index, double>> weights_;
};

/// How many moves to try in a sweep, for so many groups or markers with effects.
inline Index swaps_to_try(Index active, double uniform) {
  return static_cast<Index>(static_cast<double>(active) / 3 + uniform);
}

}  // namespace winnow
