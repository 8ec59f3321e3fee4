#pragma once

#include <exception>
#include <string>

#include "engine/parallel/job.hpp"

namespace winnow {

/// A farm's view of the world outside: signals, storage and the progress display. By default there
/// is none of them.
class Supervisor {
 public:
  enum class Request { carry_on, checkpoint, stop };

  virtual ~Supervisor() = default;

  /// Asked on every rank; the strongest request counts.
  virtual Request poll() { return Request::carry_on; }

  // The rest is called on the world's root alone.
  virtual void show_progress(Index /*steps_done*/, Index /*steps_wanted*/) {}
  /// Whether the run has lasted so long that repeating finished jobs would hurt.
  virtual bool keeps_finished_jobs() { return false; }
  virtual void store(const std::string& /*job*/, const Snapshot& /*state*/) {}
  /// Empty if nothing was stored.
  virtual Snapshot restore(const std::string& /*job*/) { return {}; }
  /// Leaves replicates' outcomes with the result, for a later run that wants more of them.
  virtual void archive(const std::string& /*job*/, const Snapshot& /*outcomes*/) {}
  /// What an earlier run of the same analysis has left, if anything.
  virtual Snapshot recall(const std::string& /*job*/) { return {}; }
  /// The same for the last state of a chain.
  virtual void archive_chain(const std::string& /*job*/, const Snapshot& /*state*/,
                             Index /*sweeps*/) {}
  virtual Snapshot recall_chain(const std::string& /*job*/, Index /*most_sweeps*/) { return {}; }
};

/// Thrown on all ranks once every job is stored after a request to stop.
struct Stopped : std::exception {};

}  // namespace winnow
