#include <fmt/ranges.h>

#include "drivers/commands.hpp"
#include "drivers/fitting_run.hpp"
#include "drivers/resampling_options.hpp"
#include "engine/error.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/select_results.hpp"

namespace winnow {
namespace {

// In the order of SelectionMethod.
const std::vector<std::string> methods{"split", "multi-split", "stability", "perturbation"};
constexpr std::array<Index, 4> default_replicates{1, 100, 50, 500};

struct SelectArguments {
  InputOptions input;
  RunOptions run;
  SelectOptions select;
  ResamplingArguments resampling{.replicates = {}, .offers_kinship = false, .permutes = false};
  std::string method = "multi-split";
  std::uint64_t seed = 1;
};

void add_options(CommandLine& command_line, SelectArguments& arguments) {
  SelectOptions& select = arguments.select;
  add_genotype_options(command_line, arguments.input);
  add_frequency_option(command_line, select.least_frequency);
  add_trait_options(command_line, arguments.input);

  command_line.section("Selection");
  command_line.add_choice("--by NAME", arguments.method, methods, "The method");
  command_line.add_number("--replicates B", arguments.resampling.replicates, 2, most_replicates,
                          "Default: 100 splits, 50 pairs of halves, or 500 perturbations");
  add_resampling_options(command_line, arguments.resampling, arguments.input);
  command_line.add_number("--folds K", select.folds, 2, 1000, "That tune each lasso");
  command_line.add_number("--expected-false X", select.expected_false, 1e-6, 1e6,
                          "Stability: the bound on false selections");
  command_line.add_number("--cutoff X", select.cutoff, 0.501, 1,
                          "Stability: the share of halves that must choose a marker");
  command_line.add_number("--lambda X", select.lambda, 0, 1e100,
                          "Perturbation: of the adaptive lasso (default: tuned)");
  add_seed_option(command_line, arguments.seed);
  add_run_options(command_line, arguments.run);
  add_farm_options(command_line, arguments.run);
}

void settle_method(const CommandLine& command_line, SelectArguments& arguments) {
  const auto allow = [&](const std::string& flag, const std::vector<std::string>& users) {
    if (!command_line.was_given(flag) || std::ranges::contains(users, arguments.method)) return;
    throw InputError("{} does not apply to --by {}; it is for --by {}", flag, arguments.method,
                     fmt::join(users, ", "));
  };
  allow("--replicates", {"multi-split", "stability", "perturbation"});
  for (const char* flag : {"--level", "--folds"})
    allow(flag, {"split", "multi-split", "perturbation"});
  for (const char* flag : {"--expected-false", "--cutoff"}) allow(flag, {"stability"});
  allow("--lambda", {"perturbation"});
  refuse_beside_time(command_line, arguments.input, {});
  if (!arguments.input.time.empty() && !arguments.input.is_two_step)
    throw InputError("select takes one value for each individual; add --two-step");
  if (arguments.input.family == "binomial") {
    throw InputError(
        "select works on a linear scale, also for cases and controls; leave out --family binomial");
  }

  const Index method = std::ranges::find(methods, arguments.method) - methods.begin();
  ResamplingArguments& resampling = arguments.resampling;
  const Index count =
      resampling.replicates.emplace(resampling.replicates.value_or(default_replicates[method]));
  arguments.select.method = static_cast<SelectionMethod>(method);
  resampling.needs_equal_variances = arguments.select.method != SelectionMethod::perturbation;
  arguments.select.level = resampling.level;
  if (arguments.select.method == SelectionMethod::perturbation &&
      NullDistribution::tail_size(resampling.level / 2, count) == 0) {
    throw InputError(
        "--replicates {} cannot give a p-value below {:.3g}, so nothing could be selected at "
        "--level {}; give at least {:.0f}",
        count, 2 / static_cast<double>(count + 1), resampling.level,
        std::ceil(2 / resampling.level - 1e-9) - 1);
  }
}

Provenance provenance_of(const SelectArguments& arguments, const Dataset& data) {
  const SelectOptions& select = arguments.select;
  Provenance provenance{{},
                        static_cast<std::int64_t>(arguments.seed),
                        settings_of(arguments.input, select.least_frequency, data),
                        {}};
  add_settings(arguments.resampling, arguments.input, provenance.settings);
  provenance.settings.insert(
      {{"command", "select"},
       {"by", arguments.method},
       {"folds", std::to_string(select.folds)},
       {"expected-false", fmt::format("{}", select.expected_false)},
       {"cutoff", fmt::format("{}", select.cutoff)},
       {"lambda", select.lambda ? fmt::format("{}", *select.lambda) : "automatic"}});
  return provenance;
}

}  // namespace

void run_select(const Invocation& invocation) {
  Log& log = invocation.log;
  SelectArguments arguments;
  arguments.run.out = "winnow-select";
  CommandLine command_line("select",
                           "  winnow select --geno barley.csv --map map.csv --pheno pheno.csv "
                           "--trait yield --out yield\n\n"
                           "Finds the markers and regions that have an effect beside all others, "
                           "at a stated error rate.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  const std::string& out = arguments.run.out;
  invocation.world.agree_on([&] { settle_method(command_line, arguments); });
  invocation.world.on_root([&] { refuse_to_replace_other_results(out, "select"); });

  FittingRun run(invocation, arguments.run, arguments.input, SelectResults::tables, false);
  const Dataset& data = run.data();
  const Records& records = data.records();
  SelectOptions& options = arguments.select;
  options.threads = run.threads();
  options.plan = arguments.resampling.plan(arguments.seed, data);
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    if (records.is_binary(trait))
      log.line("{}: select takes it on a linear scale", records.traits()[trait].name);
  }
  run.start({options.plan.replicates}, MemoryNeeds::of_selection(data, run.threads()), true,
            provenance_of(arguments, data));
  invocation.world.agree_on_input(
      [&] { check_structure(arguments.resampling, arguments.input, data, run.genotypes(), log); });

  const MarkerRows rows(data.markers(), data.map_order());
  run.select({records.traits().size(), [&](Index index) { return records.trait(index); }}, options,
             [&](const Trait& trait, const Selection& selection) {
               Significance significance(run.files(), options.level, "");
               SelectResults{rows, options, trait, selection}.write(run.files(), significance, log);
             });
  run.commit([] {});
  log.line(
      "The null is that a marker, or a region, has no effect beside all other markers. Linked "
      "markers stand in for each "
      "other, so regions are easier to find.\nOpen {0}.regions.tsv and {0}.markers.tsv, and "
      "{0}.significance.tsv for what is controlled.",
      out);
}

}  // namespace winnow
