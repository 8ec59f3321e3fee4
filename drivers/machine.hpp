#pragma once

#include "drivers/commands.hpp"
#include "drivers/memory_needs.hpp"
#include "drivers/shared_options.hpp"
#include "engine/parallel/teams.hpp"
#include "io/log.hpp"

namespace winnow {

/// The ranks, threads and instruction set of this run. Making one activates the set.
class Machine {
 public:
  /// Opens the log with the command and the machine. Collective.
  Machine(const Invocation& invocation, const RunOptions& options);

  Index threads() const { return resources_.threads; }
  /// Refuses work that the ranks' memory cannot hold. In a dry run, it then throws a DryRunEnded.
  /// Collective.
  Teams form_teams(Index jobs, Index useful_ranks_per_job, const MemoryNeeds& needs,
                   Log& log) const;

 private:
  const Communicator& world_;
  std::optional<Index> shards_;
  Resources resources_;
  bool is_dry_;
};

}  // namespace winnow
