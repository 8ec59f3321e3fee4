#pragma once

#include <memory>

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"
#include "engine/resampling/plan.hpp"

namespace winnow {

/// Two ways in which a trait can follow the genotypes without a QTL, even where these alone show no
/// structure.
struct Confounding {
  /// Of the trait's genetic scores from two halves of the chromosomes, beside the trait itself. QTL
  /// leave them uncorrelated, or opposed; a difference between subpopulations is in both.
  double score_correlation = 0;
  /// By how much the scores' variance exceeds that in permutations, because individuals with
  /// extreme values have more calls, or more variable ones.
  double variance_ratio = 1;
  // Whether each is beyond chance, and large enough to matter:
  bool follows_subpopulations = false;
  bool follows_calls = false;
};

/// From up to a few thousand markers, for traits that share their individuals.
class ConfoundingCheck {
 public:
  /// Collective over the team.
  ConfoundingCheck(const Genotypes& genotypes, const Trait& trait);

  Confounding of(const Trait& trait, const ResamplingPlan& plan) const;

 private:
  struct Halves;

  std::shared_ptr<const Halves> halves_;
};

}  // namespace winnow
