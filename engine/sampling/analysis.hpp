#pragma once

#include "engine/parallel/job.hpp"
#include "engine/sampling/sweep_plan.hpp"
#include "engine/sweep/sweeper.hpp"

namespace winnow {

struct AnalysisOptions {
  Sampler sampler = Sampler::informed;
  double least_frequency = 0;
  Index workers = 1;
  Index threads_per_worker = 1;
  Index cache_bytes = Index{48} << 20;  ///< for all workers together
};

/// What all chains on one set of individuals share, whichever trait they fit.
class Analysis {
 public:
  /// Collective over the team.
  Analysis(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
           const AnalysisOptions& options);

  const Design& design() const { return design_; }
  const Partition& regions() const { return regions_; }
  const SweepPlan& plan() const { return plan_; }
  Sweeper& sweeper(Index worker) { return *sweepers_[worker]; }

  /// Markers' "means" and "scales", and "region_starts"; whole on the team's root.
  Snapshot describe() const;

 private:
  Design design_;
  Partition regions_;
  SweepPlan plan_;
  std::vector<std::unique_ptr<Sweeper>> sweepers_;
};

}  // namespace winnow
