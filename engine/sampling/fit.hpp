#pragma once

#include "engine/parallel/farm.hpp"
#include "engine/sampling/models.hpp"
#include "engine/summaries/posterior.hpp"

namespace winnow {

/// One trait, ready to fit.
struct Trait {
  std::string name;
  std::vector<Index> rows;  ///< of the stored genotypes, ascending
  CovariateBasis covariates;
  Response response;
};

/// Traits are made as they are needed: each holds its own covariate basis.
struct TraitSource {
  Index count = 0;
  std::function<Trait(Index)> make;
};

/// The lengths, burn-in included, at which chains are examined.
struct Schedule {
  Index burn_in = 0;
  Index first_length = 0;
  Index last_length = 0;

  /// A fixed number of iterations, or else kept sweeps that double up to a cap.
  static Schedule from(std::optional<Index> iterations, std::optional<Index> burn_in);
  Index first_at_least(Index sweeps) const;
};

struct FitOptions {
  const Model* model = &models().front();
  Sampler sampler = Sampler::informed;
  Index chains = 4;
  Schedule schedule;
  std::uint64_t seed = 1;
  double least_frequency = 0;
  Index threads = 1;
};

/// Hears of a fit's course, on the world's root.
class FitObserver {
 public:
  virtual ~FitObserver() = default;
  virtual void begin_sampling(std::span<const std::string> traits, Index length) = 0;
  virtual void end_sampling() = 0;
  virtual void examined(const Trait& trait, const Posterior& posterior) = 0;
  /// Called once for each trait, in order.
  virtual void finished(const Trait& trait, const Posterior& posterior) = 0;
};

/// Fits each trait separately, with its chains as farm jobs. Collective over the world.
void fit_traits(const Genotypes& genotypes, const TraitSource& traits, const FitOptions& options,
                const Teams& teams, Supervisor& supervisor, FitObserver& observer);

}  // namespace winnow
