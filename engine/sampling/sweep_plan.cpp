#include "engine/sampling/sweep_plan.hpp"

namespace winnow {
namespace {

/// A strong QTL can settle on a proxy several regions away, which only a relocation undoes.
constexpr Index least_neighbourhood = 64;
constexpr Index largest_neighbourhood = 256;

constexpr Index sweeps_per_staggered = 8;

}  // namespace

SweepPlan::SweepPlan(Sampler sampler, const Partition& regions, Index individuals)
    : sampler_(sampler) {
  // Long windows spare messages and passes over the residual; short ones spare Gram entries.
  const Index window_size = individuals < 4096 ? 384 : (sampler == Sampler::plain ? 512 : 1024);
  if (sampler == Sampler::plain) {
    grids_.emplace_back(Grid::regular(regions.markers(), least_neighbourhood), window_size);
    return;
  }
  const Partition neighbourhoods =
      Grid::around_regions(regions, least_neighbourhood, largest_neighbourhood);
  grids_.emplace_back(neighbourhoods, window_size);
  grids_.emplace_back(Grid::staggered(neighbourhoods), window_size);
}

const Grid& SweepPlan::grid(Index sweep) const {
  return sweep % sweeps_per_staggered == 1 ? grids_.back() : grids_.front();
}

}  // namespace winnow
