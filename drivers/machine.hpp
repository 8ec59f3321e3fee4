#pragma once

#include "drivers/commands.hpp"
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
  /// Collective.
  Teams form_teams(const Workload& work, Log& log) const;

 private:
  const Communicator& world_;
  std::optional<Index> shards_;
  Resources resources_;
};

}  // namespace winnow
