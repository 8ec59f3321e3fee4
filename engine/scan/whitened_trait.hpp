#pragma once

#include "engine/data/trait.hpp"
#include "engine/resampling/plan.hpp"
#include "engine/scan/kinship.hpp"

namespace winnow {

/// A trait under its null covariance V, for the markers that were left out of the kinship. Times
/// V^(-1/2), its residuals can be permuted, and its scan is one by least squares.
class WhitenedTrait {
 public:
  WhitenedTrait(const Kinship& kinship, const Trait& trait, Index markers);

  /// The LODs of the markers from `first` on, given as columns along the eigenvectors.
  arma::vec test(const arma::mat& rotated, Index first);
  /// Once all are tested: their largest LOD in each replicate from `first` on.
  std::vector<double> permute(const Design& markers, const ResamplingPlan& plan, Index first) const;

 private:
  const Kinship& kinship_;
  const Trait& trait_;
  arma::vec precisions_;
  arma::vec rotated_;
  std::vector<double> norms_;
};

}  // namespace winnow
