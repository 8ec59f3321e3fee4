#include "engine/scan/permuted_scans.hpp"

#include "engine/data/design_algebra.hpp"
#include "engine/epistasis/pair_search.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/scan/largest_lods.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

double squares_of(std::span<const double> values) { return kernels::dot(values, values.data()); }

}  // namespace

class PermutedScans::Worker {
 public:
  Worker(const PermutedScans& scans, const Crew& crew)
      : scans_(scans), design_(scans.design_), crew_(crew), largest_(design_, crew.threads) {
    for (const Trait& trait : scans.traits_)
      shufflers_.emplace_back(scans.options_.permutations, trait,
                              design_.genotypes().columns->rows());
  }

  std::vector<Outcome> run(std::span<const Index> replicates) {
    std::vector<Outcome> outcomes(replicates.size());
    for (Index trait = 0; trait < scans_.traits_.size(); ++trait) {
      std::vector<std::vector<double>> residuals;
      std::vector<double> squares;
      for (const Index replicate : replicates) {
        residuals.push_back(shuffle_residuals(design_.covariates(),
                                              scans_.whitening_.residuals(trait),
                                              shufflers_[trait].order(replicate)));
        squares.push_back(squares_of(residuals.back()));
      }
      scans_.whitening_.whiten(trait, replicates, residuals);
      const std::vector<double> lods =
          largest_.of(residuals, squares, scans_.norms(trait), [this] { crew_.pulse(); });
      for (Index at = 0; at < outcomes.size(); ++at) {
        outcomes[at].push_back(lods[at]);
        if (scans_.options_.with_pairs) outcomes[at].push_back(largest_of_pairs(residuals[at]));
      }
    }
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

  const PermutedScans& scans_;
  const Design& design_;
  const Crew& crew_;
  LargestLods largest_;
  std::vector<Shuffler> shufflers_;  ///< by trait
};

PermutedScans::PermutedScans(const Genotypes& genotypes, std::span<const Trait> traits,
                             const ScanOptions& options)
    : traits_(traits),
      options_(options),
      design_(genotypes, RowSet(traits[0].rows, genotypes.columns->rows()), traits[0].covariates,
              options.least_frequency, options.threads),
      whitening_(traits, options.with_kinship ? &design_ : nullptr, options.threads) {
  if (options.with_kinship) norms_ = whitening_.norms(design_, options.threads);
}

void PermutedScans::set_statistics(std::span<Test> tests) const {
  DesignAlgebra algebra(design_, options_.threads);
  for (Index trait = 0; trait < traits_.size(); ++trait) {
    std::vector<std::vector<double>> values(1, whitening_.residuals(trait));
    const double squares = squares_of(values[0]);
    whitening_.whiten(trait, std::array{Index{0}}, values);
    design_.covariates().unroot(values[0]);
    const std::vector<double> scores =
        algebra.score_all(design_.residual_of(values[0]), Precision::full);
    for (Index marker = 0; marker < scores.size() && !tests.empty(); ++marker) {
      if (design_.norms()[marker] == 0) continue;
      tests[trait * scores.size() + marker].linear_lod = lod_of_share(
          scores[marker] * scores[marker] / norms(trait)[marker] / squares, design_.rows().size());
    }
  }
}

ReplicateTask PermutedScans::task(std::string name) const {
  return {std::move(name), options_.permutations.replicates,
          options_.with_pairs ? 1 : LargestLods::best_count(design_.rows().size()),
          [this](const Crew& crew) -> ReplicateTask::Work {
            return std::bind_front(&Worker::run, std::make_shared<Worker>(*this, crew));
          }};
}

}  // namespace winnow
