#include "drivers/memory_needs.hpp"

#include "engine/scan/largest_lods.hpp"
#include "engine/sweep/window_gram.hpp"

namespace winnow {
namespace {

constexpr Index megabyte = 1'000'000;

struct Shape {
  explicit Shape(const Dataset& data)
      : individuals(data.records().individuals().size()),
        markers(data.map_order().file_indices.size()),
        covariates(data.records().trait(0).covariates.columns()),
        traits(data.records().traits().size()) {}

  /// The libraries' pages, and the buffers of tables, which later traits fill.
  Index of_any_run() const {
    return 5 * megabyte + (traits > 1 ? 600 * std::min<Index>(markers, 32'768) : 0);
  }
  Index of_writing() const {
    return 3 * megabyte + 165 * markers + 200 * std::min<Index>(markers, 32'768);
  }
  Index of_loadings() const { return 8 * (covariates - 1) * markers; }
  Index of_a_path() const {
    return 250 * markers + (500 + 16 * covariates) * individuals + 2 * megabyte;
  }
  Index of_kinships(Index threads) const {
    const Index square = individuals * individuals;
    return square * (8 + 52 * std::clamp<Index>((Index{1} << 27) / square, 1, threads));
  }

  Index individuals;
  Index markers;
  Index covariates;
  Index traits;
};

/// With so many jobs alive on a rank, and so many at work.
Index bytes_of_fit(const Shape& shape, const FitOptions& fit, Index genotype_bytes, Index jobs,
                   Index workers) {
  const Index markers =
      shape.markers +
      (fit.features.has_pairs ? std::min<Index>(shape.markers * shape.markers / 2, 2000) : 0);
  if (fit.method == Method::regression)
    return 140 * markers + (jobs > 1 ? workers * shape.of_a_path() : 200 * shape.individuals);
  const Index lent = workers * std::min(4 * megabyte, genotype_bytes);
  const Index of_jobs =
      jobs * fit.joint_traits * (25 * markers + (60 + 8 * shape.covariates) * shape.individuals) +
      200 * shape.individuals;
  if (fit.has_visits)
    return lent + of_jobs + 200 * markers + jobs * (100 * markers + 1500 * shape.individuals);
  if (fit.method == Method::variational)
    return lent + of_jobs + 225 * markers + WindowGram::bytes_for(shape.individuals, markers, true);
  if (!fit.model->is_sparse && !fit.selects_groups())
    return lent + of_jobs + 270 * markers +
           WindowGram::bytes_for(shape.individuals, markers, false);
  // The cache of X'X fills as markers come and go.
  const Index rows = std::min(markers, 3 * jobs * std::min<Index>(fit.schedule.last_length, 8000));
  const bool has_layout_of_singles = fit.samples_rows() && !fit.selects_groups();
  return lent + of_jobs + (has_layout_of_singles ? 280 : 130) * markers +
         std::min(AnalysisOptions{}.cache_bytes + genotype_bytes / 20, 3500 * rows);
}

}  // namespace

MemoryNeeds MemoryNeeds::of_fits(const Dataset& data, std::span<const FitOptions> fits,
                                 Index ranks) {
  const Shape shape(data);
  Index most = fits[0].is_for_prediction ? 0 : shape.of_writing();
  for (const FitOptions& fit : fits) {
    const Index jobs = divide_up(fit.jobs_per_trait(), ranks);
    Index own = bytes_of_fit(shape, fit, data.genotype_bytes(), jobs, std::min(jobs, fit.threads));
    if (fit.permutations.replicates > 0)
      own = std::max(own, fit.threads * bytes_of_fit(shape, fit, data.genotype_bytes(),
                                                     fit.jobs_per_trait(), 1));
    most = std::max(most, own);
  }
  return {shape.of_loadings(), shape.of_any_run() + most};
}

MemoryNeeds MemoryNeeds::of_scan(const Dataset& data, const ScanOptions& options,
                                 bool holds_genotypes) {
  const Shape shape(data);
  Index own = shape.of_any_run() + shape.of_writing() +
              std::min(56 * (shape.traits - 1) * shape.markers, 128 * megabyte);
  if (options.with_kinship) own += shape.of_kinships(options.threads);
  if (options.with_pairs) own += 10 * megabyte;
  if (const Index replicates = options.permutations.replicates; replicates > 0) {
    const Index share = divide_up(replicates, options.threads);
    const Index batch =
        divide_up(share, divide_up(share, LargestLods::best_count(shape.individuals)));
    own += 55 * shape.markers + shape.individuals * (100 + options.threads * (80 + 17 * batch));
  }
  return {holds_genotypes ? shape.of_loadings() : 0, own};
}

MemoryNeeds MemoryNeeds::of_selection(const Dataset& data, Index threads) {
  const Shape shape(data);
  // A replicate's path has half the individuals; the factors are fitted to measured peaks.
  return {shape.of_loadings(), shape.of_any_run() + 3 * megabyte + 100 * shape.markers +
                                   threads * (shape.of_a_path() / 2 - 125 * shape.individuals)};
}

}  // namespace winnow
