#pragma once

#include "engine/parallel/farm.hpp"
#include "io/output/archive.hpp"
#include "io/output/checkpoints.hpp"
#include "io/output/progress.hpp"

namespace winnow {

/// From now on SIGUSR1, SIGTERM, SIGINT and SIGHUP ask the farm to store its jobs and stop.
void catch_stop_signals();

/// Ties the farm to signals, the checkpoint timer and the progress display.
class RunSupervisor final : public Supervisor {
 public:
  /// `checkpoints` and the archives are null except on the world's root. `run` has timed the whole
  /// command.
  RunSupervisor(const Checkpoints* checkpoints, Archive* replicates, Archive* chains,
                double interval_seconds, Progress& progress, const Stopwatch& run)
      : checkpoints_(checkpoints),
        replicates_(replicates),
        chains_(chains),
        interval_seconds_(interval_seconds),
        progress_(progress),
        run_(run) {}

  Request poll() override;
  void show_progress(Index done, Index wanted) override { progress_.show(done, wanted); }
  bool keeps_finished_jobs() override {
    return run_.seconds() >= std::min(interval_seconds_, 20.0);
  }
  void store(const std::string& job, const Snapshot& state) override {
    checkpoints_->store(job, state);
  }
  Snapshot restore(const std::string& job) override { return checkpoints_->restore(job); }
  void archive(const std::string& job, const Snapshot& outcomes) override {
    replicates_->store(job, outcomes);
  }
  Snapshot recall(const std::string& job) override { return replicates_->recall(job); }
  void archive_chain(const std::string& job, const Snapshot& state, Index sweeps) override {
    chains_->store(job, state, sweeps);
  }
  Snapshot recall_chain(const std::string& job, Index most_sweeps) override {
    return chains_->recall(job, most_sweeps);
  }

 private:
  const Checkpoints* checkpoints_;
  Archive* replicates_;
  Archive* chains_;
  double interval_seconds_;
  Progress& progress_;
  const Stopwatch& run_;
  Stopwatch since_checkpoint_;
};

}  // namespace winnow
