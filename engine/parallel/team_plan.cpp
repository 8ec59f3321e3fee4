#include "engine/parallel/team_plan.hpp"

#include <algorithm>

namespace winnow {
namespace {

/// Shared memory seldom has huge pages, and is a little slower; small copies are not worth that.
constexpr Index least_shared_bytes = 256'000'000;

bool fits(const TeamPlan& plan, const Workload& work, const Cluster& cluster) {
  return plan.bytes_on_a_rank <= cluster.memory_bytes &&
         plan.bytes_on_a_rank - work.other_bytes <= cluster.memory_bytes / 10 * 7;
}

TeamPlan plan_of(TeamShape shape, const Workload& work, const Cluster& cluster) {
  const auto held_by = [&](Index holders) {
    return TeamPlan{shape, holders,
                    work.genotype_bytes / shape.ranks() / holders +
                        work.marker_bytes / shape.marker_shards + work.other_bytes};
  };
  const bool can_share = work.can_be_shared && cluster.neighbours % shape.ranks() == 0 &&
                         cluster.ranks % shape.ranks() == 0 &&
                         work.genotype_bytes <= cluster.shareable_bytes;
  const bool needs_to =
      work.genotype_bytes >= least_shared_bytes || !fits(held_by(1), work, cluster);
  return held_by(can_share && needs_to ? cluster.neighbours / shape.ranks() : 1);
}

/// Sample shards send the shortest messages, so it has as many as are useful.
TeamShape shape_of(Index size, const Workload& work, const Cluster& cluster) {
  Index samples = std::min({size, work.useful_sample_shards, work.most_sample_shards});
  while (size % samples != 0 || cluster.ranks % samples != 0) --samples;
  return {size / samples, samples};
}

}  // namespace

TeamPlan plan_teams(const Workload& work, const Cluster& cluster,
                    std::optional<Index> marker_shards, std::optional<Index> sample_shards) {
  const Index unit = sample_shards.value_or(1);
  const bool is_as_asked = unit <= work.most_sample_shards;
  const auto of_size = [&](Index size) {
    TeamShape shape = is_as_asked ? TeamShape{size / unit, unit} : TeamShape{size, 1};
    if (!marker_shards && !sample_shards) shape = shape_of(size, work, cluster);
    return plan_of(shape, work, cluster);
  };
  const Index for_speed = std::min(cluster.ranks / work.jobs, work.useful_ranks_per_job);
  Index size = unit * marker_shards.value_or(std::max<Index>(1, for_speed / unit));
  std::string_view reason = size > 1 ? "ranks outnumber jobs" : "separate jobs scale best";
  if (marker_shards || sample_shards) reason = "that was asked for";
  for (; !marker_shards && size < cluster.ranks && !fits(of_size(size), work, cluster);
       size += unit)
    reason = "a smaller team would lack the memory";
  TeamPlan plan = of_size(size);
  plan.reason = reason;
  plan.is_as_asked = is_as_asked;
  return plan;
}

}  // namespace winnow
