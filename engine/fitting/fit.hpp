#pragma once

#include "engine/data/trait.hpp"
#include "engine/features/features.hpp"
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

enum class Method { gibbs, variational, gibbs_from_variational, regression };

struct FitOptions {
  const Model* model = &models().front();  ///< null for a regression
  RegressionOptions regression;
  FeatureOptions features;
  /// How many consecutive traits form one response. They must share their individuals.
  Index joint_traits = 1;
  PriorOptions priors;
  Method method = Method::gibbs;
  Sampler sampler = Sampler::informed;
  Index chains = 4;
  Schedule schedule;
  Index most_variational_sweeps = 10'000;
  /// Then chains stop sooner, and genetic values get no standard deviations.
  bool is_for_prediction = false;
  std::uint64_t seed = 1;
  Index threads = 1;

  const std::string& name() const {
    return model == nullptr ? regression.model->name : model->name;
  }
  bool has_regions() const { return model != nullptr && model->inclusion != nullptr; }
  /// Whether a binary trait gets a logistic fit.
  bool can_be_logistic() const {
    return model == nullptr && regression.model->is_penalised() && joint_traits == 1;
  }
  Index jobs_per_trait() const;
  /// Over how many threads or ranks one job can be spread before waiting outweighs the gain.
  Index useful_parts(Index individuals) const;
  ConvergenceLimits limits() const;
};

/// Hears when the farm works, on the world's root.
class WorkObserver {
 public:
  virtual ~WorkObserver() = default;
  /// `goal` may be empty. Open-ended work cannot tell how much is left.
  virtual void begin_work(std::span<const std::string> traits, std::string_view goal,
                          bool is_open_ended) = 0;
  virtual void end_work() = 0;
};

/// Hears of a fit's course, on the world's root.
class FitObserver : public WorkObserver {
 public:
  /// Called whenever chains have reached a length. Only the parameters are in the trait's units.
  virtual void examined(const Trait& trait, const Posterior& posterior) = 0;
  /// Called once for each trait, in order.
  virtual void finished(const Trait& trait, const Posterior& posterior) = 0;
};

struct FitContext {
  const Genotypes& genotypes;
  const TraitSource& traits;
  const FitOptions& options;
  const Teams& teams;
  Supervisor& supervisor;
  FitObserver& observer;
};

/// Fits each trait, with its chains, its variational fit or its paths as farm jobs. Collective over
/// the world.
void fit_traits(const FitContext& context);

// The two halves of that.
void fit_with_priors(const FitContext& context);
void fit_along_paths(const FitContext& context);

}  // namespace winnow
