#include "drivers/fitting_run.hpp"
#include "drivers/resampling_options.hpp"
#include "engine/epistasis/pair_search.hpp"
#include "engine/error.hpp"
#include "engine/scan/marker_scan.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/scan_results.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct ScanArguments {
  InputOptions input;
  RunOptions run;
  ScanOptions scan;
  ResamplingArguments resampling;
  std::uint64_t seed = 1;
};

void add_options(CommandLine& command_line, ScanArguments& arguments) {
  ScanOptions& scan = arguments.scan;
  add_genotype_options(command_line, arguments.input);
  add_frequency_option(command_line, scan.least_frequency);
  add_trait_options(command_line, arguments.input);
  command_line.section("Tests");
  command_line.add("--kinship", scan.with_kinship,
                   "Allow for relatedness, from the other chromosomes' markers");
  command_line.add("--epistasis", scan.with_pairs, "Also test the product of every two markers");
  command_line.add_number("--pairs N", scan.listed_pairs, 1, PairSearch::most_kept,
                          "How many of the best to list");
  command_line.needs("--epistasis");
  add_permutation_options(command_line, arguments.resampling, arguments.input);
  add_seed_option(command_line, arguments.seed);
  add_run_options(command_line, arguments.run);
  add_farm_options(command_line, arguments.run);
}

void check_kinship(const ScanArguments& arguments, const Dataset& data, Log& log) {
  if (arguments.scan.with_pairs || arguments.input.family == "binomial") {
    throw InputError(
        "--kinship tests single markers on a linear scale, so it does not go with {}; drop one of "
        "the two",
        arguments.scan.with_pairs ? "--epistasis" : "--family binomial");
  }
  const Records& records = data.records();
  refuse_large_kinships(records);
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    if (records.is_binary(trait))
      log.line("{}: --kinship tests it on a linear scale", records.traits()[trait].name);
  }
  if (data.map_order().chromosome_starts.size() > 2) return;
  log.line(
      "All markers are on one chromosome, or have none, so the kinship holds the tested marker "
      "too, which costs power");
}

}  // namespace

void run_scan(const Invocation& invocation) {
  Log& log = invocation.log;
  ScanArguments arguments;
  arguments.run.out = "winnow-scan";
  CommandLine command_line(
      "scan",
      "  winnow scan --bfile mice --pheno pheno.csv --trait HDL --out hdl-scan\n\n"
      "Tests each marker alone, beside the covariates: is it associated with the trait?");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  const std::string& out = arguments.run.out;
  invocation.world.on_root([&] { refuse_to_replace_other_results(out, "scan"); });

  FittingRun run(invocation, arguments.run, arguments.input, ScanResults::tables, false);
  const Dataset& data = run.data();
  ScanOptions& options = arguments.scan;
  options.threads = run.threads();
  ResamplingArguments& resampling = arguments.resampling;
  resampling.with_kinship = options.with_kinship;
  const bool has_visits = data.records().visits(0) != nullptr;
  resampling.offers_kinship =
      !has_visits && !options.with_pairs && arguments.input.family != "binomial";
  options.permutations = resampling.plan(arguments.seed, data);
  invocation.world.agree_on([&] {
    refuse_weighted_logistic(arguments.input);
    refuse_beside_time(command_line, arguments.input, {"--kinship", "--epistasis"});
    if (options.with_kinship) check_kinship(arguments, data, log);
    check_permutations(resampling, arguments.input, data, log);
  });

  Provenance provenance{.command = {},
                        .seed = static_cast<std::int64_t>(arguments.seed),
                        .settings = settings_of(arguments.input, options.least_frequency, data),
                        .files = {}};
  provenance.settings.insert({{"command", "scan"},
                              {"epistasis", fmt::format("{}", options.with_pairs)},
                              {"pairs", std::to_string(options.listed_pairs)}});
  add_settings(resampling, arguments.input, provenance.settings);
  const bool holds_genotypes = resampling.replicates || has_visits || options.with_kinship ||
                               options.with_pairs || data.slices(1).size() == 1;
  // With kinship, the scan itself outweighs its permutations.
  run.start({options.with_kinship ? 1 : resampling.replicates.value_or(1), invocation.world.size()},
            MemoryNeeds::of_scan(data, options, holds_genotypes), holds_genotypes, provenance);
  if (resampling.replicates)
    invocation.world.agree_on_input(
        [&] { check_structure(resampling, arguments.input, data, run.genotypes(), log); });
  std::optional<ScanResults> results;
  std::optional<Significance> significance;
  if (invocation.world.is_root()) {
    significance.emplace(run.files(), resampling.level, scheme_of(resampling, arguments.input));
    const bool was_checked = resampling.replicates && !resampling.assumes_unrelated;
    results.emplace(
        run.files(), data.markers(), data.map_order(), options, *significance,
        !options.with_kinship && !has_visits && !was_checked && data.filled_cross().empty());
  }
  run.scan(
      {data.records().traits().size(), [&](Index index) { return data.records().trait(index); }},
      options,
      [&](const Trait& trait, const ScanResult& result) { results->add(trait, result, log); });
  run.commit([&] { significance->finish(log); });
  log.line(
      "Each p tests that a marker is not associated with the trait beside the covariates; any "
      "marker linked "
      "to a QTL is.{1}\nOpen {0}.peaks.tsv for the QTL, {0}.markers.tsv for all markers{2}, and "
      "{0}.significance.tsv for the "
      "thresholds.",
      out,
      options.with_pairs ? "\nA pair's tests that its product adds nothing to the two markers."
                         : "",
      options.with_pairs ? fmt::format(", {}.pairs.tsv for the best pairs", out) : "");
}

}  // namespace winnow
