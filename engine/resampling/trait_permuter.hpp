#pragma once

#include "engine/resampling/shuffler.hpp"
#include "engine/resampling/whitening.hpp"

namespace winnow {

/// Makes the permuted copies of the traits of one fit. Threads may share it.
class TraitPermuter {
 public:
  /// Whole records move where permuted residuals would not be a trait of the same kind. Collective
  /// over the team.
  TraitPermuter(const Genotypes& genotypes, std::span<const Trait> traits,
                const ResamplingPlan& plan, bool moves_records, double least_frequency,
                Index threads);

  /// Throws an InputError if the covariates determine one.
  std::vector<Trait> make(Index replicate) const;

 private:
  std::span<const Trait> traits_;
  std::vector<Shuffler> shufflers_;  ///< one, or one for each study
  bool moves_records_;
  Whitening whitening_;
};

}  // namespace winnow
