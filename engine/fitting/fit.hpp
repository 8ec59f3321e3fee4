#pragma once

#include "engine/data/trait.hpp"
#include "engine/features/features.hpp"
#include "engine/fitting/schedule.hpp"
#include "engine/longitudinal/curve_models.hpp"
#include "engine/parallel/farm.hpp"
#include "engine/priors/model.hpp"
#include "engine/resampling/plan.hpp"
#include "engine/summaries/chain_pool.hpp"

namespace winnow {

/// Traits are made as they are needed: each holds its own covariate basis.
struct TraitSource {
  Index count = 0;
  std::function<Trait(Index)> make;
  std::string job_stem = "trait";  ///< of checkpoints' names
  bool more_follow = false;        ///< whether other fits come after these, under one checkpoint

  /// Those of one fit, where each has `joint` consecutive ones.
  std::vector<Trait> of_fit(Index fit, Index joint) const {
    std::vector<Trait> traits;
    while (traits.size() < joint) traits.push_back(make(fit * joint + traits.size()));
    return traits;
  }
};

enum class Method { gibbs, variational, gibbs_from_variational, regression };

struct FitOptions {
  const Model* model = &models().front();  ///< null for a regression
  RegressionOptions regression;
  FeatureOptions features;
  /// How many consecutive traits form one fit.
  Index joint_traits = 1;
  bool has_studies = false;  ///< or else those share their individuals
  /// Whether a model that has a sampler for each scale fits binary traits on the logistic one.
  bool prefers_logistic = false;
  bool has_only_binary_traits = false;
  bool has_visits = false;
  VaryingOptions varying;
  PriorOptions priors;
  Method method = Method::gibbs;
  Sampler sampler = Sampler::informed;
  Index chains = 4;
  Schedule schedule;
  Index most_variational_sweeps = 10'000;
  /// Then chains stop sooner, and genetic values get no standard deviations.
  bool is_for_prediction = false;
  ResamplingPlan permutations;
  /// Then only the largest statistics are wanted.
  bool is_permuted = false;
  std::uint64_t seed = 1;
  Index threads = 1;

  const std::string& name() const {
    return model == nullptr ? regression.model->name : model->name;
  }
  bool has_regions() const { return model != nullptr && model->inclusion != nullptr; }
  bool selects_groups() const { return model != nullptr && model->groups.selects_groups; }
  bool has_pips() const { return has_regions() || selects_groups(); }
  /// Whether such a trait's chains are a GroupSampler's.
  bool samples_rows(bool is_binary = true) const {
    return model != nullptr && model->groups.make != nullptr &&
           (selects_groups() || joint_traits > 1 || (prefers_logistic && is_binary));
  }
  /// Whether it shrinks every effect, and sets none to zero.
  bool is_dense() const {
    if (has_visits) return false;
    return model == nullptr ? regression.model->is_penalised() && regression.is_ridge()
                            : !has_pips();
  }
  /// Whether a binary trait gets a logistic fit.
  bool can_be_logistic() const {
    return (model == nullptr ? regression.model->is_penalised() : samples_rows()) &&
           (joint_traits == 1 || has_studies);
  }
  bool is_logistic(const Trait& trait) const { return trait.is_binary && can_be_logistic(); }
  bool needs_statistics() const { return permutations.replicates > 0 || is_permuted; }
  /// Whether a permutation must move such a trait's whole records, not its residuals.
  bool permutes_records(const Trait& trait) const {
    return has_visits || !trait.random_factors.empty() || !trait.missing.empty() ||
           is_logistic(trait) || (trait.is_binary && model == nullptr && regression.uses_folds());
  }
  Index jobs_per_trait() const;
  /// Pairs and kinships need whole columns.
  bool can_divide_individuals() const { return !features.has_pairs && !permutations.with_kinship; }
  /// Only a linear model's sweep leaves the residual where it is.
  Index useful_sample_shards(Index individuals) const {
    return model == nullptr || has_visits || prefers_logistic
               ? 1
               : std::max<Index>(1, individuals / 3000);
  }
  /// Over how many threads or ranks one job can be spread before waiting outweighs the gain.
  Index useful_parts(Index individuals) const;
  ConvergenceLimits limits() const;
};

/// Hears when the farm works, on the world's root.
class WorkObserver {
 public:
  virtual ~WorkObserver() = default;
  /// `goal` may be empty. Open-ended work cannot tell how much is left.
  virtual void begin_work(std::span<const std::string> /*traits*/, std::string_view /*goal*/,
                          bool /*is_open_ended*/) {}
  virtual void end_work() {}
};

/// Hears of a fit's course, on the world's root.
class FitObserver : public WorkObserver {
 public:
  /// Called whenever chains have reached a length. Only the parameters are in the trait's units.
  virtual void examined(const Trait& /*trait*/, const Posterior& /*posterior*/) {}
  /// Called once for each trait, in order.
  virtual void finished(const Trait& /*trait*/, const Posterior& /*posterior*/) {}
};

/// Tells an observer of work that lasts as long as this does.
class ObservedWork {
 public:
  ObservedWork(WorkObserver& observer, const Communicator& world, std::span<const Trait> traits,
               std::string_view goal, bool is_open_ended = false);
  ObservedWork(WorkObserver& observer, const Communicator& world,
               std::span<const std::string> traits, std::string_view goal,
               bool is_open_ended = false);
  ~ObservedWork();
  ObservedWork(const ObservedWork&) = delete;
  ObservedWork& operator=(const ObservedWork&) = delete;

 private:
  WorkObserver* observer_;  ///< null off the root
};

struct Workspace;

struct FitContext {
  const Genotypes& genotypes;
  const FitOptions& options;
  const Teams& teams;
  Supervisor& supervisor;
  FitObserver& observer;
  /// The latest one, which a caller may keep between calls with the same options.
  std::shared_ptr<Workspace>& workspace;
};

/// Fits each trait, with its chains, its variational fit or its paths as farm jobs, and then any
/// permutations. Collective over the world.
void fit_traits(const TraitSource& traits, const FitContext& context);

/// The same for traits that form one fit. The world's root gets the results, and the observer hears
/// of all but those.
std::vector<Posterior> fit_and_keep(std::span<const Trait> traits, const std::string& job_stem,
                                    const FitContext& context);

// The parts of fit_traits().
void fit_and_permute(const TraitSource& source, const FitContext& context);
void fit_with_priors(const TraitSource& traits, const FitContext& context);
void search_for_curves(const TraitSource& traits, const FitContext& context);
void fit_along_paths(const TraitSource& traits, const FitContext& context);

}  // namespace winnow
