#pragma once

#include <optional>
#include <string_view>

#include "engine/parallel/teams.hpp"

namespace winnow {

struct Workload {
  Index jobs = 1;
  Index useful_ranks_per_job = 1;
  Index most_sample_shards = 1;
  Index useful_sample_shards = 1;
  bool can_be_shared = true;
  Index genotype_bytes = 0;
  Index marker_bytes = 0;  ///< all else that marker shards divide
  Index other_bytes = 0;   ///< on each rank
};

struct Cluster {
  Index ranks = 1;
  Index memory_bytes = 0;     ///< for each rank
  Index neighbours = 1;       ///< how many ranks can share memory
  Index shareable_bytes = 0;  ///< between those
};

struct TeamPlan {
  TeamShape shape;
  Index holders = 1;  ///< of one copy of a shard
  Index bytes_on_a_rank = 0;
  std::string_view reason{};
  /// False if the sample shards that were asked for became marker shards.
  bool is_as_asked = true;
};

/// The smallest teams that hold the genotypes, or larger ones if ranks would otherwise lack jobs.
/// The plan may still need more memory than there is.
TeamPlan plan_teams(const Workload& work, const Cluster& cluster,
                    std::optional<Index> marker_shards, std::optional<Index> sample_shards);

}  // namespace winnow
