#pragma once

#include "engine/sampling/proxy_sets.hpp"
#include "engine/sampling/visit_rates.hpp"

namespace winnow {

/// What a chain under a sparse prior learns in burn-in: where to look, and which markers far apart
/// stand in for each other.
struct SweepGuide {
  /// The chain has other moves between markers as `near` as this.
  SweepGuide(const Partition& regions, Index near)
      : rates(regions.markers()), regions_(regions), near_(near) {}

  /// Call before each sweep, with the sums of the inclusions so far. Collective over the team.
  void learn(Index sweep, Index burn_in, std::span<const double> inclusions,
             DesignAlgebra& algebra);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

  VisitRates rates;
  ProxySets proxies;

 private:
  const Partition& regions_;
  Index near_;
};

}  // namespace winnow
