#include "engine/fitting/analysis.hpp"

#include "engine/data/regions.hpp"

namespace winnow {

Analysis::Analysis(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
                   const AnalysisOptions& options)
    : options_(options),
      design_(genotypes, std::move(rows), std::move(covariates), options.least_frequency,
              all_threads()) {
  for (Index worker = 0; worker < options.workers; ++worker) {
    workers_.push_back(std::make_unique<Worker>(design_, options.threads_per_sweep));
  }
}

const Partition& Analysis::regions() {
  if (regions_) return *regions_;
  return regions_.emplace(options_.finds_regions
                              ? find_regions(design_, all_threads())
                              : Partition(design_.genotypes().chromosome_starts));
}

const SweepPlan& Analysis::plan() {
  if (plan_) return *plan_;
  const SweepPlan& plan = plan_.emplace(sampler(), design_, regions());
  for (const auto& worker : workers_) {
    for (const Grid& grid : plan.grids()) {
      worker->sweeper.add(grid, options_.cache_bytes / workers_.size() / plan.grids().size());
    }
  }
  return plan;
}

const Grid& Analysis::full_grid() {
  if (full_grid_) return *full_grid_;
  const WindowGram& gram = gram_.emplace(design_, options_.has_few_sweeps, all_threads());
  const Grid& grid = full_grid_.emplace(Grid{gram.windows(), gram.windows(), &gram});
  for (const auto& worker : workers_) worker->sweeper.add(grid, 0);
  return grid;
}

}  // namespace winnow
