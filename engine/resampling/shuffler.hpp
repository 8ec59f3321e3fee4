#pragma once

#include "engine/data/trait.hpp"
#include "engine/resampling/plan.hpp"

namespace winnow {

/// Draws the permutations of a trait's individuals. A replicate permutes all stored rows within
/// their strata, and skips those that the trait lacks, so that an individual's traits move
/// together.
class Shuffler {
 public:
  Shuffler(const ResamplingPlan& plan, std::span<const Index> rows, Index stored_rows);
  /// A binary trait's variance follows its covariates, so without strata it takes bands of like
  /// risk for them.
  Shuffler(const ResamplingPlan& plan, const Trait& trait, Index stored_rows);

  /// Individual i takes the record of individual order[i].
  std::vector<Index> order(Index replicate) const;
  /// Of the number of different ones.
  double log10_permutations() const;

 private:
  static constexpr Index absent = ~Index{0};

  std::uint64_t seed_;
  std::span<const Index> rows_;
  std::vector<Index> individual_of_;        ///< by stored row
  std::vector<std::vector<Index>> strata_;  ///< their stored rows
};

/// A trait's residuals, times the roots of their weights.
std::vector<double> rooted_residuals(const Trait& trait);

/// Freedman and Lane's step: reorders such residuals, and projects the covariates out again.
/// Nothing is returned if the covariates then determine them.
std::vector<double> shuffle_residuals(const CovariateBasis& covariates,
                                      std::span<const double> rooted, std::span<const Index> order);

/// The trait with these rooted residuals in place of its own. Throws an InputError if there are
/// none.
Trait with_residuals(Trait trait, std::vector<double> rooted);

/// Moves whole records against the genotypes: values, covariates, weights and random factors.
Trait with_records_of(Trait trait, std::span<const Index> order);

}  // namespace winnow
