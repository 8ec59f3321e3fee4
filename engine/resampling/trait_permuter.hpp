#pragma once

#include <memory>

#include "engine/data/design.hpp"
#include "engine/resampling/shuffler.hpp"

namespace winnow {

struct Kinship;

/// Makes the permuted copies of traits that share their individuals. Threads may share it.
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
  Shuffler shuffler_;
  bool moves_records_;
  std::shared_ptr<const Kinship> kinship_;
  // By trait:
  std::vector<std::vector<double>> residuals_;   ///< whitened, if there is a kinship
  std::vector<std::vector<double>> deviations_;  ///< along the kinship's eigenvectors
};

}  // namespace winnow
