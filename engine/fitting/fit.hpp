#pragma once

#include "engine/data/trait.hpp"
#include "engine/fitting/schedule.hpp"
#include "engine/parallel/farm.hpp"
#include "engine/priors/model.hpp"
#include "engine/summaries/chain_pool.hpp"

namespace winnow {

/// Traits are made as they are needed: each holds its own covariate basis.
struct TraitSource {
  Index count = 0;
  std::function<Trait(Index)> make;
  std::string job_stem = "trait";  ///< of checkpoints' names
  bool more_follow = false;        ///< whether other fits come after these, under one checkpoint
};

enum class Method { gibbs, variational, gibbs_from_variational };

struct FitOptions {
  const Model* model = &models().front();
  PriorOptions priors;
  Method method = Method::gibbs;
  Sampler sampler = Sampler::informed;
  Index chains = 4;
  Schedule schedule;
  Index most_variational_sweeps = 10'000;
  /// Then chains stop sooner, and genetic values get no standard deviations.
  bool is_for_prediction = false;
  std::uint64_t seed = 1;
  double least_frequency = 0;
  Index threads = 1;

  Index jobs_per_trait() const { return method == Method::variational ? 1 : chains; }
  /// Over how many threads or ranks one job can be spread before waiting outweighs the gain.
  Index useful_parts(Index individuals) const;
  ConvergenceLimits limits() const;
};

/// Hears of a fit's course, on the world's root.
class FitObserver {
 public:
  virtual ~FitObserver() = default;
  /// Variational fits have no `length`.
  virtual void begin_work(std::span<const std::string> traits, std::optional<Index> length) = 0;
  virtual void end_work() = 0;
  /// Called whenever chains have reached a length. Only the parameters are in the trait's units.
  virtual void examined(const Trait& trait, const Posterior& posterior) = 0;
  /// Called once for each trait, in order.
  virtual void finished(const Trait& trait, const Posterior& posterior) = 0;
};

/// Fits each trait separately, with its chains or its variational fit as farm jobs. Collective over
/// the world.
void fit_traits(const Genotypes& genotypes, const TraitSource& traits, const FitOptions& options,
                const Teams& teams, Supervisor& supervisor, FitObserver& observer);

}  // namespace winnow
