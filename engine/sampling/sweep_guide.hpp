#pragma once

#include "engine/sampling/proxy_sets.hpp"
#include "engine/sampling/visit_rates.hpp"

namespace winnow {

/// What a chain under a sparse prior learns in burn-in: where to look, and which markers far apart
/// stand in for each other.
struct SweepGuide {
  explicit SweepGuide(const Partition& regions) : rates(regions.markers()), regions_(regions) {}

  static bool is_time_to_learn(Index sweep, Index burn_in) {
    return VisitRates::is_time_to_learn(sweep, burn_in) ||
           ProxySets::is_time_to_learn(sweep, burn_in);
  }
  /// Call before each such sweep, with the sums of the inclusions so far. Collective over the team.
  void learn(Index sweep, Index burn_in, std::span<const double> inclusions,
             DesignAlgebra& algebra);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

  VisitRates rates;
  ProxySets proxies;

 private:
  const Partition& regions_;
};

}  // namespace winnow
