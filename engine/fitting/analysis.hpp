#pragma once

#include <optional>

#include "engine/prediction/genetic_values.hpp"
#include "engine/sampling/sweep_plan.hpp"
#include "engine/sweep/sweeper.hpp"

namespace winnow {

struct AnalysisOptions {
  Sampler sampler = Sampler::informed;
  double least_frequency = 0;
  bool finds_regions = true;  ///< or else takes the chromosomes for them
  bool has_few_sweeps = false;
  Index workers = 1;
  Index threads_per_worker = 1;
  Index threads_per_sweep = 1;          ///< those of them that a sweep gains from
  Index cache_bytes = Index{48} << 20;  ///< for all workers together
};

/// What all jobs on one set of individuals share, whichever trait they fit.
class Analysis {
 public:
  /// Collective over the team.
  Analysis(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
           const AnalysisOptions& options);

  const Design& design() const { return design_; }
  Sampler sampler() const { return options_.sampler; }
  Sweeper& sweeper(Index worker) { return workers_[worker]->sweeper; }
  GeneticValues& genetic_values(Index worker) { return workers_[worker]->genetic_values; }

  // These are made on the first call, which is collective, and must precede the farm's threads.
  const Partition& regions();
  /// For rules under which few markers change.
  const SweepPlan& plan();
  /// For rules that decide every marker in order.
  const Grid& full_grid();

 private:
  struct Worker {
    Worker(const Design& design, Index threads)
        : sweeper(design, threads), genetic_values(design, threads) {}
    Sweeper sweeper;
    GeneticValues genetic_values;
  };
  Index all_threads() const { return options_.workers * options_.threads_per_worker; }

  AnalysisOptions options_;
  Design design_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::optional<Partition> regions_;
  std::optional<SweepPlan> plan_;
  std::optional<WindowGram> gram_;
  std::optional<Grid> full_grid_;
};

}  // namespace winnow
