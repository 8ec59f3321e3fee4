#include "engine/sampling/analysis.hpp"

#include "engine/data/regions.hpp"

namespace winnow {

Analysis::Analysis(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
                   const AnalysisOptions& options)
    : design_(genotypes, std::move(rows), std::move(covariates), options.least_frequency,
              options.workers * options.threads_per_worker),
      regions_(find_regions(design_, options.workers * options.threads_per_worker)),
      plan_(options.sampler, design_, regions_) {
  const Index threads =
      std::min(options.threads_per_worker, useful_parts(options.sampler, design_.rows().size()));
  for (Index worker = 0; worker < options.workers; ++worker) {
    sweepers_.push_back(std::make_unique<Sweeper>(design_, plan_.grids(), threads,
                                                  options.cache_bytes / options.workers));
  }
}

Snapshot Analysis::describe() const {
  Snapshot description;
  description["means"] = design_.shard().gather(design_.means());
  description["scales"] = design_.shard().gather(design_.scales());
  description["region_starts"].assign(regions_.starts().begin(), regions_.starts().end());
  return description;
}

}  // namespace winnow
