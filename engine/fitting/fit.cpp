#include "engine/fitting/fit.hpp"

#include <ranges>

namespace winnow {

Index FitOptions::jobs_per_trait() const {
  if (has_visits && method != Method::gibbs) return 1;
  if (method != Method::regression) return method == Method::variational ? 1 : chains;
  const bool is_tuned = regression.is_tuned() || regression.model->is_adaptive;
  return is_tuned && regression.uses_folds() ? regression.folds : 1;
}

Index FitOptions::useful_parts(Index individuals) const {
  const bool skips = model != nullptr && (model->is_sparse || selects_groups()) && !has_visits &&
                     sampler == Sampler::informed && method != Method::variational;
  return std::max<Index>(1, individuals / (skips ? 12'000 : 3'000));
}

ConvergenceLimits FitOptions::limits() const {
  if (is_for_prediction) return ConvergenceLimits::for_prediction();
  return {.judge_the_prior = model == nullptr || !model->has_loose_parameters};
}

ObservedWork::ObservedWork(WorkObserver& observer, const Communicator& world,
                           std::span<const Trait> traits, std::string_view goal, bool is_open_ended)
    : ObservedWork(observer, world,
                   traits | std::views::transform(&Trait::name) | std::ranges::to<std::vector>(),
                   goal, is_open_ended) {}

ObservedWork::ObservedWork(WorkObserver& observer, const Communicator& world,
                           std::span<const std::string> traits, std::string_view goal,
                           bool is_open_ended)
    : observer_(world.is_root() ? &observer : nullptr) {
  if (observer_ != nullptr) observer_->begin_work(traits, goal, is_open_ended);
}

ObservedWork::~ObservedWork() {
  if (observer_ != nullptr) observer_->end_work();
}

namespace {

void fit_once(const TraitSource& traits, const FitContext& context) {
  if (context.options.has_visits && context.options.method != Method::gibbs)
    return search_for_curves(traits, context);
  const auto fit = context.options.method == Method::regression ? fit_along_paths : fit_with_priors;
  fit(traits, context);
}

class Keeper final : public FitObserver {
 public:
  explicit Keeper(FitObserver& other) : other_(other) {}

  void begin_work(std::span<const std::string> traits, std::string_view goal,
                  bool is_open_ended) override {
    other_.begin_work(traits, goal, is_open_ended);
  }
  void end_work() override { other_.end_work(); }
  void examined(const Trait& trait, const Posterior& posterior) override {
    other_.examined(trait, posterior);
  }
  void finished(const Trait& /*trait*/, const Posterior& posterior) override {
    posteriors.push_back(posterior);
  }

  std::vector<Posterior> posteriors;

 private:
  FitObserver& other_;
};

}  // namespace

void fit_traits(const TraitSource& traits, const FitContext& context) {
  (context.options.permutations.replicates > 0 ? fit_and_permute : fit_once)(traits, context);
}

std::vector<Posterior> fit_and_keep(std::span<const Trait> traits, const std::string& job_stem,
                                    const FitContext& context) {
  const auto& [genotypes, options, teams, supervisor, observer, workspace] = context;
  Keeper keeper(observer);
  fit_once({traits.size(), [=](Index index) { return traits[index]; }, job_stem, true},
           {genotypes, options, teams, supervisor, keeper, workspace});
  return std::move(keeper.posteriors);
}

}  // namespace winnow
