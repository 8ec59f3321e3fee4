#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/fitting_run.hpp"
#include "drivers/model_options.hpp"
#include "drivers/resampling_options.hpp"
#include "engine/error.hpp"
#include "io/input/fold_plan.hpp"
#include "io/output/curve_predictions.hpp"
#include "io/output/fit_claims.hpp"
#include "io/output/fit_results.hpp"
#include "io/output/fit_summary.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct FitArguments {
  InputOptions input;
  RunOptions run;
  ModelArguments fitting;
  std::string model = models().front().name;
  std::string folds = "10";
  double fdr = 0.05;
  std::vector<std::string> times;
  ResamplingArguments resampling;
};

void add_options(CommandLine& command_line, FitArguments& arguments) {
  add_genotype_options(command_line, arguments.input);
  add_trait_options(command_line, arguments.input);
  command_line.section("Model");
  command_line.add("--model NAME", arguments.model,
                   fmt::format("One of {}", fmt::join(model_names(), ", ")));
  add_model_options(command_line, arguments.fitting, arguments.input);
  add_fold_options(command_line, "Folds of --tune cv", arguments.folds, arguments.input);
  add_permutation_options(command_line, arguments.resampling, arguments.input);
  command_line.add("--kinship", arguments.resampling.with_kinship,
                   "Permute so that relatives still resemble each other");
  command_line.needs("--permutations");
  command_line.add_number("--fdr X", arguments.fdr, 0, 1,
                          "Bayesian false discovery rate of the QTL list");
  add_times_option(command_line, arguments.times);
  command_line.needs("--time");
  command_line.excludes("--two-step");
  add_run_options(command_line, arguments.run);
  add_farm_options(command_line, arguments.run);
}

/// Residuals cannot be whitened where whole records are permuted.
void check_kinship(ResamplingArguments& resampling, const FitOptions& options,
                   const Records& records) {
  for (Index index = 0; index < records.traits().size() && resampling.replicates; ++index) {
    const Trait trait = records.trait(index);
    if (!options.permutes_records(trait)) continue;
    resampling.offers_kinship = false;
    if (!resampling.with_kinship) continue;
    std::pair<std::string_view, std::string_view> fault{
        "of cases and controls", options.has_studies ? "fit one study" : "--family gaussian"};
    if (!trait.missing.empty()) fault = {"with missing values", "--keep those with all traits"};
    if (!trait.random_factors.empty()) fault = {"with --random", "name the factor in --covar-name"};
    throw InputError(
        "trait {}: --kinship permutes residuals, which a fit {} cannot take; use --within instead, "
        "or {}",
        in_quotes(trait.name), fault.first, fault.second);
  }
  if (resampling.with_kinship) refuse_large_kinships(records);
}

void log_if_polygenic(const Posterior& posterior, const FitOptions& options, Log& log) {
  if (options.model != &models().front() || options.has_visits || options.joint_traits > 1) return;
  if (posterior.find("n_included", Parameter::Role::prior)->summary.mean < 4 * options.priors.qtl)
    return;
  log.line(
      "  That is many more markers than the {} that --prior-qtl expects. To predict such a trait,\n"
      "  try --model bayes-r or bayes-ridge; winnow cv compares them.",
      options.priors.qtl);
}

void log_what_to_open(const std::string& out, const FitOptions& options, bool has_groups,
                      Log& log) {
  std::string first;
  if (options.has_regions()) first += out + ".regions.tsv for the QTL, ";
  if (options.permutations.replicates > 0) first += out + ".significance.tsv for the thresholds, ";
  if (options.model != nullptr && options.model->has_curves)
    first += out + ".curves.tsv for the effects over time, ";
  if (has_groups) first += out + ".groups.tsv for the groups, ";
  if (options.features.has_pairs) first += out + ".pairs.tsv for the interactions, ";
  if (options.permutations.replicates > 0) {
    log.line(
        "The permutations test that no marker has an effect. A significant one shows that some "
        "marker has, and need not be that one.");
  }
  log.line(
      "Open {1}{0}.predictions.tsv for genetic values, {0}.markers.tsv for effects and {0}.{2}.\n"
      "{0}.h5 holds them all, and is what winnow predict --fit takes.",
      out, first,
      options.model == nullptr && options.regression.is_tuned() ? "path.tsv for the tuning"
                                                                : "parameters.tsv for variances");
}

}  // namespace

void run_fit(const Invocation& invocation) {
  Log& log = invocation.log;
  FitArguments arguments;
  CommandLine command_line(
      "fit",
      "  winnow fit --bfile mice --pheno pheno.csv --trait HDL --out hdl\n\n"
      "Fits all markers at once. Lists the regions that hold a QTL, and gives every\n"
      "genotyped individual a genetic value.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;

  arguments.input.imputes_traits = all_impute_traits({&arguments.model, 1});
  FittingRun run(invocation, arguments.run, arguments.input, FitResults::tables, true);
  const Dataset& data = run.data();
  const Records& records = data.records();
  FitOptions options;
  std::optional<FoldPlan> plan;
  std::unique_ptr<FitResults> results;
  std::unique_ptr<Significance> significance;
  ResamplingArguments& resampling = arguments.resampling;
  invocation.world.agree_on([&] {
    options = choose_fits({&arguments.model, 1}, command_line, arguments.fitting, arguments.input,
                          data, run.threads())[0];
    if (command_line.was_given("--fdr") && !options.has_pips()) {
      throw InputError(
          "--fdr does not apply to {}, which gives no PIPs; use --permutations or winnow select "
          "for a test",
          options.name());
    }
    options.permutations = resampling.plan(options.seed, data);
    check_kinship(resampling, options, records);
    check_permutations(resampling, arguments.input, data, log);
    for (Index trait = 0; options.has_visits && trait < records.traits().size(); ++trait) {
      times_to_predict(arguments.times,
                       {{records.visits(trait)->first_time, records.visits(trait)->last_time}},
                       records.traits()[trait].name);
    }
    log_choices({&options, 1}, data, log);
    const std::optional<Index> count = FoldPlan::count_in(arguments.folds);
    if (!count || !arguments.input.leave_out.empty())
      plan.emplace(arguments.folds, data, arguments.input, options.seed, log);
    options.regression.folds = count ? *count : plan->folds(0).levels.size();
    if (!invocation.world.is_root()) return;
    results = std::make_unique<FitResults>(run.files(), data, arguments.times);
    significance = std::make_unique<Significance>(run.files(), resampling.level,
                                                  scheme_of(resampling, arguments.input));
  });
  Provenance provenance;
  if (plan) provenance.files = plan->files();
  provenance.settings = settings_of(arguments.fitting, arguments.input, data);
  provenance.settings.insert({{"command", "fit"},
                              {"model", arguments.model},
                              {"folds", provenance.files.empty() ? arguments.folds : "file"},
                              {"fdr", fmt::format("{}", arguments.fdr)}});
  add_settings(resampling, arguments.input, provenance.settings);
  run.start({&options, 1}, records.traits().size(), provenance);
  invocation.world.agree_on_input(
      [&] { check_structure(resampling, arguments.input, data, run.genotypes(), log); });

  const auto make_trait = [&](Index index) {
    Trait trait = records.trait(index);
    if (plan) trait.families = records.among(plan->folds(index), trait);
    return trait;
  };
  Index finished = 0;
  run.fit(
      {records.traits().size(), make_trait}, options,
      [&](const Trait& trait, const Posterior& posterior) {
        log.line("{} after {}: {}", trait.name, count_of(posterior.kept_sweeps, "kept sweep"),
                 describe(posterior.convergence));
      },
      [&](const Trait& trait, const Posterior& posterior) {
        const MarkerRows rows(data.markers(), data.map_order());
        const FitTables tables{rows,      data.groups(), trait,
                               posterior, arguments.fdr, resampling.level};
        results->add(tables, log);
        log_summary(tables, options.limits(), finished++ % options.joint_traits == 0, log);
        log_if_polygenic(posterior, options, log);
        add_claims(tables, *significance, log);
      });
  run.commit([&] {
    results->finish();
    significance->finish(log);
  });
  log_what_to_open(arguments.run.out, options, !data.groups().names.empty(), log);
}

}  // namespace winnow
