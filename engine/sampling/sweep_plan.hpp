#pragma once

#include "engine/data/design.hpp"
#include "engine/sweep/grid.hpp"

namespace winnow {

enum class Sampler {
  informed,  ///< with the moves that help its prior mix
  plain      ///< single-site Gibbs over every marker
};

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
