#pragma once

#include <memory>

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

struct Kinship;

/// Makes the rooted residuals of related individuals exchangeable: it multiplies them by V^(-1/2),
/// where V = I + ratio * K is each trait's covariance by REML. Without a kinship, V is I. Threads
/// may share it.
///
/// K comes from all markers. One that left a chromosome out would miss the part of the families'
/// differences that only its markers show, and then these would pass far too often.
class Whitening {
 public:
  /// The traits share their individuals. `markers` is null for no kinship. Collective over the
  /// team.
  Whitening(std::span<const Trait> traits, const Design* markers, Index threads);

  const std::vector<double>& residuals(Index trait) const { return residuals_[trait]; }
  /// Multiplies a column for each replicate by V^(-1/2). Empty ones stay so.
  void whiten(Index trait, std::span<const Index> replicates,
              std::span<std::vector<double>> columns) const;
  /// Times V^(1/2).
  std::vector<double> colour(Index trait, std::vector<double> column) const;
  /// Each marker's x' V^-1 x, by trait. Collective over the team.
  std::vector<std::vector<double>> norms(const Design& markers, Index threads) const;

 private:
  std::shared_ptr<const Kinship> kinship_;
  std::vector<std::vector<double>> residuals_;
  std::vector<std::vector<double>> roots_;  ///< the eigenvalues of V^(-1/2)
};

}  // namespace winnow
