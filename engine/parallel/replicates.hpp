#pragma once

#include <functional>
#include <string>

#include "engine/parallel/outcomes.hpp"
#include "engine/parallel/supervisor.hpp"
#include "engine/parallel/teams.hpp"

namespace winnow {

/// Those who work on a replicate together: one thread, or else a team of ranks with its threads.
struct Crew {
  /// Its team, as a world of its own, so that a replicate can run a Farm.
  Teams teams;
  Index threads;
  Supervisor& supervisor;

  /// Lets messages pass, and throws Stopped if the run is to stop. Collective. Work that runs no
  /// Farm calls it several times a second.
  void pulse() const {
    if (teams.world().any(supervisor.poll() == Supervisor::Request::stop)) throw Stopped{};
  }
};

struct ReplicateTask {
  /// Collective over the crew. An InputError, thrown on all its ranks, fails these replicates.
  using Work = std::function<std::vector<Outcome>(std::span<const Index> replicates)>;

  std::string name;  ///< of its checkpoint
  Index count = 0;
  Index most_at_once = 1;
  /// Called once for each crew, from its own thread.
  std::function<Work(const Crew&)> hire;
};

/// The Work of a task that takes one replicate at once.
inline ReplicateTask::Work singly(std::function<Outcome(Index)> work) {
  return [one = std::move(work)](std::span<const Index> replicates) {
    return std::vector<Outcome>(1, one(replicates[0]));
  };
}

/// Runs replicates 0 .. count - 1, but for those that a checkpoint or an earlier result holds. A
/// crew takes the next ones whenever it is free, so an outcome must depend on the replicate's
/// number alone. Collective over the world, whose root gets the outcomes in order.
std::vector<Outcome> run_replicates(const ReplicateTask& task, const Teams& teams, Index threads,
                                    Supervisor& supervisor);

}  // namespace winnow
