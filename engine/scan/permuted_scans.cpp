#include "engine/scan/permuted_scans.hpp"

#include "engine/epistasis/pair_search.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/scan/largest_lods.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

class ScanPermuter {
 public:
  ScanPermuter(const Design& design, std::span<const Trait> traits, const ScanOptions& options,
               const Crew& crew)
      : design_(design),
        with_pairs_(options.with_pairs),
        crew_(crew),
        shuffler_(options.permutations, traits[0].rows, design.genotypes().columns->rows()),
        largest_(design, design.norms(), crew.threads) {
    std::ranges::transform(traits, std::back_inserter(residuals_), rooted_residuals);
  }

  std::vector<Outcome> run(std::span<const Index> replicates) {
    std::vector<double> lods;
    std::vector<double> pair_lods;
    for (const Index replicate : replicates) {
      const std::vector<Index> order = shuffler_.order(replicate);
      for (const std::vector<double>& residuals : residuals_) {
        std::vector<double> rooted = shuffle_residuals(design_.covariates(), residuals, order);
        if (with_pairs_) pair_lods.push_back(largest_of_pairs(rooted));
        const double squares = kernels::dot(rooted, rooted.data());
        largest_.add(std::move(rooted), squares);
        const bool is_last = replicate == replicates.back() && &residuals == &residuals_.back();
        if (!is_last && largest_.size() < LargestLods::best_count(order.size())) continue;
        std::ranges::copy(largest_.take([this] { crew_.pulse(); }), std::back_inserter(lods));
      }
    }
    std::vector<Outcome> outcomes(replicates.size());
    for (Index at = 0; at < lods.size(); ++at) outcomes[at / residuals_.size()].push_back(lods[at]);
    for (Index at = 0; at < pair_lods.size(); ++at) outcomes[at].push_back(pair_lods[at]);
    return outcomes;
  }

 private:
  double largest_of_pairs(std::vector<double> values) const {
    if (values.empty()) return NullDistribution::failure;
    design_.covariates().unroot(values);
    // The search ranks them in less than full precision.
    PairSearch search(design_, design_.residual_of(values), {.kept = 4, .threads = crew_.threads});
    for (Index step = 0; step < search.steps(); ++step) {
      search.run(step);
      crew_.pulse();
    }
    const std::vector<PairTest> best = search.best_tests();
    return best.empty() ? 0 : lod_of_share(best[0].share, values.size());
  }

  const Design& design_;
  bool with_pairs_;
  const Crew& crew_;
  Shuffler shuffler_;
  LargestLods largest_;
  std::vector<std::vector<double>> residuals_;  ///< by trait
};

}  // namespace

ReplicateTask permuted_scans(std::string name, const Genotypes& genotypes,
                             std::span<const Trait> traits, const ScanOptions& options) {
  const Trait& first = traits[0];
  const auto design =
      std::make_shared<Design>(genotypes, RowSet(first.rows, genotypes.columns->rows()),
                               first.covariates, options.least_frequency, options.threads);
  return {
      std::move(name), options.permutations.replicates,
      options.with_pairs ? 1 : divide_up(LargestLods::best_count(first.rows.size()), traits.size()),
      [=, &options](const Crew& crew) -> ReplicateTask::Work {
        return std::bind_front(&ScanPermuter::run,
                               std::make_shared<ScanPermuter>(*design, traits, options, crew));
      }};
}

}  // namespace winnow
