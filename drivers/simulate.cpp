#include "drivers/commands.hpp"
#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "io/output/simulation_files.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"
#include "kernels/packed.hpp"

namespace winnow {

namespace {

void complete(SimulationOptions& options) {
  if (options.qtl > options.markers) {
    throw InputError("--qtl {} exceeds --markers {}; lower it", options.qtl, options.markers);
  }
  if (2 * options.pairs > options.markers) {
    throw InputError("--pairs {} needs twice as many --markers; lower it", options.pairs);
  }
  if (options.pairs > 0 && options.qtl > 0 &&
      options.heritability + options.pair_heritability > 1) {
    throw InputError("--heritability and --pair-heritability add up to more than 1; lower one");
  }
  options.chromosomes = std::min(options.chromosomes, options.markers);
  if (options.visits == 1)
    throw InputError("--visits needs 2 or more; for one record, leave it out");
  if (options.visits > 0) options.traits = 2;
  if (options.studies > 0) {
    if (options.individuals < 2 * options.studies)
      throw InputError("--studies {} needs twice as many --individuals; lower it", options.studies);
    options.traits = options.studies;
    options.shares_qtl = true;
    options.cases = options.cases.value_or(0.5);
  }
  if (options.group_size == 0) return;
  options.qtl_per_group = std::min(options.qtl_per_group, options.group_size);
  if (divide_up(options.qtl, options.qtl_per_group) > options.markers / options.group_size) {
    throw InputError(
        "--qtl {} does not fit into {} whole groups; lower it or --group-size, or raise "
        "--qtl-per-group",
        options.qtl, options.markers / options.group_size);
  }
}

void add_one_sample(const SimulationOptions& options, const std::string& out,
                    std::vector<std::string>& words) {
  words.insert(words.end(), {"--bfile", out, "--pheno", out + ".pheno.csv"});
  if (options.visits > 0) words.insert(words.end(), {"--time", "time"});
  if (options.visits > 0 && (options.shares_qtl || options.group_size > 0))
    words.emplace_back("--two-step");
  if (options.traits > 1 && options.visits == 0) words.insert(words.end(), {"--trait", "all"});
  if (options.covariates > 0) words.insert(words.end(), {"--covar", out + ".covar.csv"});
  if (options.pairs > 0) words.emplace_back("--epistasis");
  if (options.pairs == 0 && options.traits > 1 && options.shares_qtl) words.emplace_back("--joint");
}

std::vector<std::string> command_to_fit(const SimulationOptions& options, const std::string& out) {
  std::vector<std::string> words{"winnow", "fit"};
  if (options.studies > 0) {
    for (const std::string& own : sample_prefixes(options, out)) {
      words.insert(
          words.end(),
          {"--study", fmt::format("{},{},{}.pheno.csv{}", own.substr(out.size() + 1), own, own,
                                  options.covariates > 0 ? "," + own + ".covar.csv" : "")});
    }
    if (options.group_size == 0) words.insert(words.end(), {"--model", "lasso"});
  } else {
    add_one_sample(options, out, words);
  }
  if (options.group_size > 0 && options.pairs == 0)
    words.insert(words.end(),
                 {"--groups", out + ".groups.csv", "--model", "sparse-group-spike-slab"});
  words.insert(words.end(), {"--out", out + "-fit"});
  return words;
}

}  // namespace

void run_simulate(const Invocation& invocation) {
  SimulationOptions options;
  std::string out = "simulated";
  CommandLine command_line(
      "simulate",
      "  winnow simulate --individuals 2000 --markers 20000 --qtl 20 --out sim\n\n"
      "Writes PLINK genotypes with linkage disequilibrium, traits, and the QTL behind them.");
  command_line.section("Genotypes");
  command_line.add_number("--individuals N", options.individuals, 2, kernels::max_rows,
                          "Unrelated");
  command_line.add_number("--markers N", options.markers, 1, 1e9, "10 kb apart");
  command_line.add_number("--chromosomes N", options.chromosomes, 1, 1e6, "Of equal length");
  command_line.add_number("--missing-rate X", options.missing_rate, 0, 0.99, "Share of calls");
  command_line.section("Traits");
  command_line.add_number("--traits N", options.traits, 1, 1000,
                          "Each with QTL of its own, unless they are shared");
  command_line.add_number("--qtl N", options.qtl, 0, 1e9, "For each trait, among the markers");
  command_line.add_number("--heritability X", options.heritability, 0, 1, "Covariates aside");
  command_line.add_number("--pairs N", options.pairs, 0, 1000,
                          "Interactions of two markers, for each trait");
  command_line.add_number("--pair-heritability X", options.pair_heritability, 0, 1,
                          "What those explain, beyond --heritability");
  command_line.needs("--pairs");
  command_line.add_number("--covariates N", options.covariates, 0, 1000, "Each acts on all traits");
  command_line.add_number("--missing-traits X", options.missing_traits, 0, 0.99, "Share of values");
  command_line.add_number("--cases X", options.cases, 0.001, 0.999,
                          "Makes traits binary, with this share of cases");
  command_line.section("Groups, several traits and several studies");
  command_line.add_number("--group-size N", options.group_size, 0, 1e9,
                          "Of consecutive markers; the QTL fall into few groups");
  command_line.add_number("--qtl-per-group N", options.qtl_per_group, 1, 1e9, "In each of those");
  command_line.needs("--group-size");
  command_line.add("--shared-qtl", options.shares_qtl, "All traits have the same");
  command_line.add_number("--correlation X", options.correlation, 0, 1,
                          "Between traits: of residuals, and of shared effects");
  command_line.add_number(
      "--studies N", options.studies, 0, 50,
      "Divides the individuals among case/control studies that share their QTL");
  command_line.excludes("--traits");
  command_line.section("Repeated records");
  command_line.add_number("--visits N", options.visits, 0, 10'000,
                          "For each individual, with --qtl on the level and as many on the slope");
  for (const char* other : {"--traits", "--studies", "--cases", "--pairs"})
    command_line.excludes(other);
  command_line.add("--irregular", options.are_irregular, "At times of its own");
  command_line.needs("--visits");
  command_line.section("Running");
  add_seed_option(command_line, options.seed);
  command_line.add("--out PREFIX", out, "Where the files go");
  if (!invocation.parse(command_line)) return;

  invocation.world.agree_on([&] { complete(options); });
  invocation.world.on_root([&] {
    kernels::keep_blas_single_threaded();
    write_simulation(options, out);
  });
  invocation.log.line("Simulated {} x {}; the QTL are in {}.truth.tsv. To find them:\n  {}",
                      count_of(options.individuals, "individual"),
                      count_of(options.markers, "marker"), out,
                      shell_text(command_to_fit(options, out)));
}

}  // namespace winnow
