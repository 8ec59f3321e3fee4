#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/fitting/fit.hpp"
#include "engine/resampling/replicate_fitter.hpp"
#include "engine/resampling/trait_permuter.hpp"

namespace winnow {
namespace {

/// The numbers of an outcome.
enum Entry : Index { of_markers, of_regions, of_groups, has_converged };

bool is_sparse_path(const FitOptions& options) {
  return options.model == nullptr && options.regression.model->is_penalised() &&
         !options.regression.is_ridge();
}

std::string_view statistic_of(const FitOptions& options) {
  if (is_sparse_path(options))
    return options.has_visits ? "lambda at entry" : "lambda at entry / sd";
  if (options.model == nullptr) return options.is_dense() ? "|effect| / its median" : "|t|";
  if (options.model->has_curves) return "log10(1 + Bayes factor)";
  if (options.is_dense()) return "|mean / sd| / its median";
  return options.method == Method::variational ? "|mean / sd|" : "PIP";
}

FitOptions for_replicates(FitOptions options) {
  options.is_permuted = true;
  if (!is_sparse_path(options)) return options;
  // The largest lambda at entry is where the path starts, whatever tuning would choose.
  options.regression.lambdas = {1e100};
  if (options.regression.model->is_adaptive) {
    options.regression.model =
        &*std::ranges::find(regression_models(), "lasso", &RegressionModel::name);
  }
  return options;
}

double largest_of(std::span<const double> statistics) {
  return std::accumulate(statistics.begin(), statistics.end(), 0.0,
                         [](double most, double one) { return std::fmax(most, one); });
}

/// The traits of a joint fit share their statistics.
Outcome outcome_of(const Posterior& posterior) {
  const double overall = std::max(largest_of(posterior.markers.statistic),
                                  largest_of(posterior.pairs.estimates.statistic));
  const bool by_sets = posterior.has_sampled_pips();
  return {overall, by_sets ? largest_of(posterior.regions.pip) : overall,
          by_sets ? largest_of(posterior.group_pips) : overall,
          posterior.convergence.passed ? 1.0 : 0.0};
}

PermutedFits permute(std::span<const Trait> traits, const std::string& name,
                     const FitContext& context) {
  const FitOptions& options = context.options;
  const Index count = options.permutations.replicates;
  const ObservedWork work(context.observer, context.teams.world(), traits,
                          fmt::format("in {} permutations", count));
  const bool moves_records = std::ranges::any_of(
      traits, [&](const Trait& trait) { return options.permutes_records(trait); });
  const TraitPermuter permuter(context.genotypes, traits, options.permutations, moves_records,
                               options.features.least_frequency, options.threads);
  const auto hire = [&](const Crew& crew) -> ReplicateTask::Work {
    return singly([&, fitter = ReplicateFitter(context.genotypes, for_replicates(options), crew)](
                      Index replicate) mutable {
      const std::vector<Posterior> fits = fitter.fit(permuter.make(replicate));
      return fits.empty() ? Outcome{} : outcome_of(fits[0]);
    });
  };
  const std::vector<Outcome> outcomes =
      run_replicates({name, count, 1, hire}, context.teams, options.threads, context.supervisor);
  const auto unconverged = std::ranges::count_if(
      outcomes, [](const Outcome& one) { return !one.empty() && one[has_converged] == 0; });
  return {statistic_of(options),
          {outcomes, of_markers},
          {outcomes, of_regions},
          {outcomes, of_groups},
          static_cast<Index>(unconverged),
          options.model != nullptr
              ? options.model->groups.has_equal_scales
              : options.regression.model->needs_groups() && options.regression.lasso_share() == 0};
}

}  // namespace

void fit_and_permute(const TraitSource& source, const FitContext& context) {
  const Index joint = context.options.joint_traits;
  for (Index fit = 0; fit < source.count / joint; ++fit) {
    const std::vector<Trait> traits = source.of_fit(fit, joint);
    std::vector<std::string> names(joint);
    std::ranges::transform(traits, names.begin(), &Trait::name);
    const std::string stem = fmt::format("{}{}-", source.job_stem, fit + 1);
    std::vector<Posterior> posteriors = fit_and_keep(traits, stem + "observed", context);
    context.workspace.reset();
    const PermutedFits permuted = permute(traits, stem + "permutations", context);
    context.teams.world().on_root([&] {
      for (Index at = 0; at < joint; ++at) {
        posteriors[at].permuted = permuted;
        if (at + 1 == joint)
          posteriors[at].permuted.subject = fmt::format("{}", fmt::join(names, "+"));
        context.observer.finished(traits[at], posteriors[at]);
      }
    });
  }
}

}  // namespace winnow
