#include "engine/scan/whitened_trait.hpp"

#include "engine/resampling/shuffler.hpp"
#include "engine/scan/largest_lods.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

WhitenedTrait::WhitenedTrait(const Kinship& kinship, const Trait& trait, Index markers)
    : kinship_(kinship),
      trait_(trait),
      precisions_(
          kinship.precisions(rooted_residuals(trait), trait.covariates.degrees_of_freedom())),
      rotated_(kinship.eigenvectors.t() * arma::vec(rooted_residuals(trait))),
      norms_(markers) {}

arma::vec WhitenedTrait::test(const arma::mat& rotated, Index first) {
  const arma::vec norms = arma::square(rotated).t() * precisions_;
  std::ranges::copy(norms, &norms_[first]);
  arma::vec shares = arma::square(rotated.t() * (precisions_ % rotated_)) / norms /
                     arma::dot(precisions_, arma::square(rotated_));
  return shares.transform([this](double share) { return lod_of_share(share, trait_.rows.size()); });
}

std::vector<double> WhitenedTrait::permute(const Design& markers, const ResamplingPlan& plan,
                                           Index first) const {
  const arma::vec roots = arma::sqrt(precisions_);
  const std::vector<double> whitened = kinship_.times(roots, rooted_residuals(trait_));
  const Shuffler shuffler(plan, trait_.rows, markers.genotypes().columns->rows());
  LargestLods largest(markers, norms_, 1);

  // BLAS may round a column by its place in a product, so blocks lie where they would in any run.
  const Index block = LargestLods::best_count(whitened.size());
  std::vector<double> lods;
  for (Index start = first / block * block; start < plan.replicates && first < plan.replicates;
       start += block) {
    arma::mat residuals(whitened.size(), block, arma::fill::zeros);
    for (Index at = 0; at < block; ++at) {
      std::ranges::copy(shuffle_residuals(trait_.covariates, whitened, shuffler.order(start + at)),
                        residuals.colptr(at));
    }
    const arma::mat twice = kinship_.times(roots, residuals);
    for (Index at = 0; at < block; ++at)
      largest.add({twice.begin_col(at), twice.end_col(at)},
                  arma::dot(residuals.col(at), residuals.col(at)));
    for (Index replicate = start; const double lod : largest.take([] {})) {
      if (first <= replicate && replicate < plan.replicates) lods.push_back(lod);
      ++replicate;
    }
  }
  return lods;
}

}  // namespace winnow
