#include "engine/resampling/trait_permuter.hpp"

#include "engine/scan/kinship.hpp"

namespace winnow {

TraitPermuter::TraitPermuter(const Genotypes& genotypes, std::span<const Trait> traits,
                             const ResamplingPlan& plan, bool moves_records, double least_frequency,
                             Index threads)
    : traits_(traits),
      shuffler_(plan, traits[0].rows, genotypes.columns->rows()),
      moves_records_(moves_records) {
  std::ranges::transform(traits, std::back_inserter(residuals_), rooted_residuals);
  if (!plan.with_kinship) return;
  const Design design(genotypes, RowSet(traits[0].rows, genotypes.columns->rows()),
                      traits[0].covariates, least_frequency, threads);
  kinship_ = std::make_shared<Kinship>(kinship_of(design, threads));
  for (std::vector<double>& residuals : residuals_) {
    const arma::vec roots =
        arma::sqrt(kinship_->precisions(residuals, design.covariates().degrees_of_freedom()));
    residuals = kinship_->times(roots, residuals);
    deviations_.push_back(arma::conv_to<std::vector<double>>::from(1 / roots));
  }
}

std::vector<Trait> TraitPermuter::make(Index replicate) const {
  const std::vector<Index> order = shuffler_.order(replicate);
  std::vector<Trait> permuted;
  for (Index at = 0; at < traits_.size(); ++at) {
    if (moves_records_) {
      permuted.push_back(with_records_of(traits_[at], order));
      continue;
    }
    std::vector<double> residuals =
        shuffle_residuals(traits_[at].covariates, residuals_[at], order);
    if (kinship_) residuals = kinship_->times(arma::vec(deviations_[at]), residuals);
    permuted.push_back(with_residuals(traits_[at], std::move(residuals)));
  }
  return permuted;
}

}  // namespace winnow
