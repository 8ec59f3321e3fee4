#include "engine/fitting/analysis.hpp"

#include "engine/data/regions.hpp"

namespace winnow {

Analysis::Analysis(const Design& design, const AnalysisOptions& options)
    : options_(options), design_(design) {
  while (sweepers_.size() < options.workers)
    sweepers_.emplace_back(design, options.threads_per_sweep);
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
  for (Sweeper& sweeper : sweepers_) {
    for (const Grid& grid : plan.grids()) {
      sweeper.add(grid, options_.cache_bytes / sweepers_.size() / plan.grids().size());
    }
  }
  return plan;
}

const Grid& Analysis::full_grid() {
  if (full_grid_) return *full_grid_;
  const WindowGram& gram = gram_.emplace(design_, options_.has_few_sweeps, all_threads());
  const Grid& grid = full_grid_.emplace(Grid{gram.windows(), gram.windows(), &gram});
  for (Sweeper& sweeper : sweepers_) sweeper.add(grid, 0);
  return grid;
}

Analyses::Analyses(std::span<const Design* const> designs, const AnalysisOptions& options) {
  for (const Design* design : designs) parts_.emplace_back(*design, options);
  while (genetic_values_.size() < options.workers)
    genetic_values_.emplace_back(designs, options.threads_per_sweep);
}

}  // namespace winnow
