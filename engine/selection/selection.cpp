#include "engine/selection/selection.hpp"

#include "engine/data/among.hpp"
#include "engine/data/regions.hpp"
#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "engine/random.hpp"
#include "engine/regression/validation.hpp"
#include "engine/selection/selector.hpp"

namespace winnow {
namespace {

void refuse_small_halves(const Trait& trait, const SelectOptions& options) {
  constexpr Index least_to_spare = 8;
  const Index in_training = trait.covariates.columns() + least_to_spare;
  const Index held_out =
      options.method == SelectionMethod::stability ? 0 : in_training / (options.folds - 1);
  const Index needed = 2 * (in_training + held_out);
  if (options.method == SelectionMethod::perturbation || trait.rows.size() >= needed) return;
  throw InputError(
      "trait '{}': its {} individuals are too few to halve, which takes {} with the {} columns of "
      "the intercept, "
      "covariates and strata; use fewer of those, or winnow scan --permutations",
      trait.name, trait.rows.size(), needed, trait.covariates.columns());
}

std::unique_ptr<Selector> selector_for(const SelectionProblem& problem) {
  if (problem.options().method == SelectionMethod::stability) return stability_selection(problem);
  return problem.options().method == SelectionMethod::perturbation ? perturbation(problem)
                                                                   : splitting(problem);
}

void blank_out(const Design& design, Selection& selection) {
  for (Index marker = 0; marker < design.norms().size(); ++marker) {
    for (auto* values : {&selection.markers.frequency, &selection.markers.log10_p,
                         &selection.markers.log10_p_adjusted, &selection.effect, &selection.sd,
                         &selection.lower, &selection.upper}) {
      if (design.norms()[marker] == 0 && !values->empty()) (*values)[marker] = NAN;
    }
  }
}

}  // namespace

FitOptions SelectionProblem::tuned(std::string_view model) const {
  FitOptions fit;
  fit.model = nullptr;
  fit.method = Method::regression;
  fit.regression.model = &*std::ranges::find(regression_models(), model, &RegressionModel::name);
  fit.regression.folds = options().folds;
  fit.features.least_frequency = options().least_frequency;
  fit.is_for_prediction = true;
  fit.seed = options().plan.seed;
  fit.threads = options().threads;
  return fit;
}

Trait SelectionProblem::half(Index replicate, Index which) const {
  const ResamplingPlan& plan = options().plan;
  std::vector<Index> order = indices_below(trait.rows.size());
  Rng(plan.seed, Stream::halves, replicate).shuffle(std::span(order));
  order.resize(order.size() / 2 * 2);
  std::ranges::stable_sort(order, {},
                           [&](Index individual) { return plan.stratum(trait.rows[individual]); });
  Variable is_kept{"", std::vector<double>(trait.rows.size()), {}};
  for (Index at = which; at < order.size(); at += 2) is_kept.values[order[at]] = 1;
  std::vector<Trait> half;
  const Validation other_half(trait, is_kept, 0, half);
  return half[0];
}

Selection select_markers(Trait trait, const std::string& job_stem, const SelectContext& context) {
  const SelectOptions& options = context.options;
  const Communicator& world = context.teams.world();
  trait.is_binary = false;
  const Design design(context.genotypes, RowSet(trait.rows, context.genotypes.columns->rows()),
                      trait.covariates, options.least_frequency, options.threads);
  world.agree_on([&] {
    if (design.usable_markers() == 0) refuse_without_markers(trait);
    refuse_small_halves(trait, options);
  });

  Selection selection;
  selection.means = design.shard().gather(design.means());
  const Partition& regions = selection.region_markers = find_regions(design, options.threads);
  selection.markers.contenders = design.usable_markers();
  selection.regions.contenders =
      regions.restricted(design.usable_in({0, regions.markers()})).size();
  const SelectionProblem problem{context, trait, design, regions, selection.regions.contenders,
                                 job_stem};
  std::unique_ptr<Selector> selector;
  world.agree_on_input([&] { selector = selector_for(problem); });

  const Index count = options.plan.replicates;
  const ObservedWork work(context.observer, world, std::span(&trait, 1),
                          fmt::format("in {} replicates", count));
  const std::vector<Outcome> outcomes = run_replicates(
      {job_stem + "replicates", count, 1, [&](const Crew& crew) { return selector->hire(crew); }},
      context.teams, options.threads, context.supervisor);
  world.on_root([&] {
    selection.failed = std::ranges::count(outcomes, Outcome{});
    if (selection.failed == count) {
      throw InputError(
          "trait '{}': no replicate could be fitted, as too little variation is left in its parts; "
          "use fewer covariates "
          "or strata, or winnow scan --permutations",
          trait.name);
    }
    selection.markers.frequency.resize(regions.markers());
    selection.regions.frequency.resize(regions.size());
    selector->conclude(outcomes, selection);
    blank_out(design, selection);
  });
  return selection;
}

}  // namespace winnow
