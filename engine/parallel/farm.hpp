#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "engine/parallel/job.hpp"
#include "engine/parallel/supervisor.hpp"
#include "engine/parallel/teams.hpp"

namespace winnow {

/// Deals jobs to teams and their threads, and keeps their checkpoints. All ranks of the world
/// make the same calls.
class Farm {
 public:
  using Ticket = Index;
  /// The target of a job that ends by itself. Such jobs run in their order, so that few are under
  /// way at once.
  static constexpr Index open_ended = Index{1} << 40;

  /// `jobs_per_team` is the most that a team will hold at once.
  Farm(const Teams& teams, Index threads, Index jobs_per_team, Supervisor& supervisor);

  /// Threads take whole jobs where there are enough of them; otherwise they share one job.
  Index workers() const { return workers_; }
  Index threads_per_job() const { return threads_ / workers_; }

  /// Whether this rank's team would take any of `count` jobs, added after `skipped` more.
  bool takes_one_of_next(Index count, Index skipped = 0) const;
  /// Calls `make` on the team that takes the job, and restores the job if it was stored; or
  /// else, if it is a chain of a fixed `length`, from where an earlier run left it.
  Ticket add(std::string name, const std::function<std::unique_ptr<Job>()>& make, Index length = 0);
  /// Leaves a chain for such a later run, if repeating it would hurt.
  void archive_chain(Ticket ticket);
  /// Frees the job. If work follows, it may first be stored.
  void retire(Ticket ticket, bool work_follows);

  Index steps_done(Ticket ticket) const;
  void set_target(Ticket ticket, Index steps) { entries_[ticket].target = steps; }
  /// Returns when every job has reached its target, or has finished. A job may throw an InputError,
  /// if it does so on all ranks of its team.
  void run();

  /// The snapshot of a job, on the world's root.
  Snapshot collect(Ticket ticket) const;
  /// The same for whatever `make` returns on the root of the job's team.
  Snapshot collect(Ticket ticket, const std::function<Snapshot()>& make) const;

 private:
  struct Entry {
    std::string name;
    std::unique_ptr<Job> job;  ///< null on other teams
    Index target = 0;
    Index first_step = 0;  ///< of this run()
    bool live = true;

    Index steps_left() const {
      if (!job || job->is_finished()) return 0;
      return target == open_ended ? target : target - std::min(target, job->steps_done());
    }
  };

  Index team_of(Ticket ticket) const { return ticket % teams_.count(); }
  bool keeps_finished_jobs() const;
  void advance_for_a_slice();
  void store(Ticket ticket);

  const Teams& teams_;
  Index threads_;
  Index workers_;
  Supervisor& supervisor_;
  std::vector<Entry> entries_;
};

}  // namespace winnow
