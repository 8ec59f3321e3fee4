#include "engine/resampling/trait_permuter.hpp"

namespace winnow {
namespace {

Whitening whitening_of(const Genotypes& genotypes, std::span<const Trait> traits, bool with_kinship,
                       double least_frequency, Index threads) {
  if (!with_kinship) return {traits, nullptr, threads};
  const Design design(genotypes, RowSet(traits[0].rows, genotypes.columns->rows()),
                      traits[0].covariates, least_frequency, threads);
  return {traits, &design, threads};
}

}  // namespace

TraitPermuter::TraitPermuter(const Genotypes& genotypes, std::span<const Trait> traits,
                             const ResamplingPlan& plan, bool moves_records, double least_frequency,
                             Index threads)
    : traits_(traits),
      moves_records_(moves_records),
      whitening_(whitening_of(genotypes, traits, plan.with_kinship, least_frequency, threads)) {
  ResamplingPlan own = plan;
  for (const Trait& trait : traits.first(are_studies(traits) ? traits.size() : 1)) {
    shufflers_.emplace_back(own, trait, genotypes.columns->rows());
    own.seed += std::uint64_t{1} << 54;  // beyond any that users can give
  }
}

std::vector<Trait> TraitPermuter::make(Index replicate) const {
  std::vector<Index> order;
  std::vector<Trait> permuted;
  for (const Trait& trait : traits_) {
    const Index at = permuted.size();
    if (at < shufflers_.size()) order = shufflers_[at].order(replicate);
    permuted.push_back(
        moves_records_
            ? with_records_of(trait, order)
            : with_residuals(trait, whitening_.colour(
                                        at, shuffle_residuals(trait.covariates,
                                                              whitening_.residuals(at), order))));
  }
  return permuted;
}

}  // namespace winnow
