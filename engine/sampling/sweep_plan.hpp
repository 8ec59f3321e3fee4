#pragma once

#include "engine/data/design.hpp"
#include "engine/sweep/grid.hpp"

namespace winnow {

enum class Sampler {
  informed,  ///< informed visits and relocation
  plain      ///< single-site Gibbs over every marker
};

/// Over how many threads or ranks one chain can be spread before waiting outweighs the gain.
constexpr Index useful_parts(Sampler sampler, Index individuals) {
  return std::max<Index>(1, individuals / (sampler == Sampler::plain ? 3'000 : 12'000));
}

/// The grids that a sampler's sweeps use. All chains on a Design share one plan.
class SweepPlan {
 public:
  SweepPlan(Sampler sampler, const Design& design, const Partition& regions);

  Sampler sampler() const { return sampler_; }
  std::span<const Grid> grids() const { return grids_; }
  /// Some sweeps are staggered, so that a relocation can cross any boundary.
  const Grid& grid(Index sweep) const;

 private:
  Sampler sampler_;
  std::vector<Grid> grids_;
};

}  // namespace winnow
