#pragma once

#include <optional>

#include "engine/parallel/team_plan.hpp"

namespace winnow {

/// What a rank may use; the least over all ranks.
struct Resources {
  /// Collective.
  explicit Resources(const Communicator& world);

  /// The ranks whose memory is as near as this one's.
  Communicator neighbours;
  Cluster cluster;
  Index bound_cores = 1;    ///< in its affinity mask
  Index granted_cores = 1;  ///< by SLURM, or else its share of the node's
  Index default_threads = 1;
};

/// Of SLURM's or a launcher's.
std::optional<Index> number_in_environment(const char* name);

/// The bytes that are resident now, and the most that were.
std::pair<Index, Index> memory_so_far();

}  // namespace winnow
