#include "engine/sampling/sweep_plan.hpp"

#include <cmath>

namespace winnow {
namespace {

/// A strong QTL can settle on a proxy several regions away, which only a relocation undoes.
constexpr Index least_neighbourhood = 128;
constexpr Index largest_neighbourhood = 256;
/// A change makes the plain sampler compute the odds in the rest of one again.
constexpr Index plain_neighbourhood = 64;

constexpr Index sweeps_per_staggered = 8;

}  // namespace

SweepPlan::SweepPlan(Sampler sampler, const Design& design, const Partition& regions)
    : sampler_(sampler) {
  // Long windows spare messages and passes over the residual; short ones spare Gram entries.
  Index window_size = sampler == Sampler::plain ? 512 : 1024;
  if (design.rows().size() < 4096) window_size = 384;
  // Few of an informed window's markers are scored, so among many its own cost would prevail.
  if (sampler == Sampler::informed)
    window_size = std::max(window_size, static_cast<Index>(4 * std::sqrt(regions.markers())));
  // So many individuals are divided over nodes, and then each window waits for the network.
  if (design.rows().size() > 200'000) window_size *= 4;

  // Sizes count only the markers that are not set aside.
  const std::vector<Index> usable = design.usable_in({0, regions.markers()});
  const auto add_grid = [&](const Partition& neighbourhoods) {
    grids_.push_back({neighbourhoods.extended(usable, regions.markers()),
                      neighbourhoods.joined(window_size).extended(usable, regions.markers())});
  };
  if (sampler == Sampler::plain) {
    add_grid(Partition::regular(usable.size(), plain_neighbourhood));
    return;
  }
  const Partition neighbourhoods =
      regions.restricted(usable).joined(least_neighbourhood).divided(largest_neighbourhood);
  add_grid(neighbourhoods);
  add_grid(neighbourhoods.staggered());
}

const Grid& SweepPlan::grid(Index sweep) const {
  return sweep % sweeps_per_staggered == 1 ? grids_.back() : grids_.front();
}

}  // namespace winnow
