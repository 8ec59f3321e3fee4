#pragma once

#include "drivers/commands.hpp"
#include "drivers/resources.hpp"
#include "drivers/shared_options.hpp"
#include "io/log.hpp"

namespace winnow {

/// The ranks, threads and instruction set of this run. Making one activates the set.
class Machine {
 public:
  /// Opens the log with the command and the machine. Collective.
  Machine(const Invocation& invocation, const RunOptions& options);

  Index threads() const { return threads_; }
  /// Refuses work that the ranks' memory cannot hold. In a dry run, it then throws a DryRunEnded.
  /// Collective.
  Teams form_teams(Workload work, Log& log) const;

 private:
  const Communicator& world_;
  const RunOptions& options_;
  Resources resources_;
  Index threads_;
};

}  // namespace winnow
