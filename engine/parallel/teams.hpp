#pragma once

#include <optional>

#include "engine/parallel/communicator.hpp"

namespace winnow {

/// What one rank may use.
struct Resources {
  Index threads = 1;
  Index cores = 1;  ///< in the rank's affinity mask
  Index memory_bytes = 0;
};

/// The least over all ranks. Threads default to the rank's share of its node's cores, and never
/// exceed the cores that it is bound to.
Resources survey_resources(const Communicator& world, std::optional<Index> threads_asked);

struct Workload {
  Index jobs = 1;
  Index useful_ranks_per_job = 1;
  Index genotype_bytes = 0;  ///< with all else that a team's ranks divide
  Index other_bytes = 0;     ///< on each rank

  Index bytes_on_a_rank(Index shards) const { return genotype_bytes / shards + other_bytes; }
};

/// The fewest ranks in a team that hold the genotypes, or more if ranks would otherwise lack jobs.
Index choose_shards(const Workload& work, Index ranks, Index memory_bytes);

/// Ranks in teams of consecutive ranks, each of which holds one copy of the markers.
class Teams {
 public:
  /// As many teams of `shards` as fit; ranks left over join some of them.
  Teams(Communicator world, Index shards);
  /// One team of all.
  explicit Teams(const Communicator& team) : world_(team), count_(1), own_(team) {}

  const Communicator& world() const { return world_; }
  const Communicator& own() const { return own_; }
  Index count() const { return count_; }
  Index own_index() const { return team_of(world_.rank()); }
  /// The world rank of a team's root.
  Index leader(Index team) const { return divide_up(team * world_.size(), count_); }

 private:
  Index team_of(Index rank) const { return rank * count_ / world_.size(); }

  Communicator world_;
  Index count_;
  Communicator own_;
};

}  // namespace winnow
