#include "drivers/commands.hpp"
#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "io/output/simulation_files.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"
#include "kernels/packed.hpp"

namespace winnow {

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
  command_line.add_number("--traits N", options.traits, 1, 1000, "Each with QTL of its own");
  command_line.add_number("--qtl N", options.qtl, 0, 1e9, "For each trait, among the markers");
  command_line.add_number("--heritability X", options.heritability, 0, 1, "Covariates aside");
  command_line.add_number("--pairs N", options.pairs, 0, 1000,
                          "Interactions of two markers, for each trait");
  command_line.add_number("--pair-heritability X", options.pair_heritability, 0, 1,
                          "What those explain, beyond --heritability");
  command_line.needs("--pairs");
  command_line.add_number("--covariates N", options.covariates, 0, 1000, "Each acts on all traits");
  command_line.section("Running");
  add_seed_option(command_line, options.seed);
  command_line.add("--out PREFIX", out, "Where the files go");
  if (!invocation.parse(command_line)) return;

  invocation.world.on_root([&] {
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
    kernels::keep_blas_single_threaded();
    write_simulation(options, out);
  });
  std::vector<std::string> next{"winnow", "fit", "--bfile", out, "--pheno", out + ".pheno.csv"};
  if (options.traits > 1) next.insert(next.end(), {"--trait", "all"});
  if (options.covariates > 0) next.insert(next.end(), {"--covar", out + ".covar.csv"});
  if (options.pairs > 0) next.emplace_back("--epistasis");
  next.insert(next.end(), {"--out", out + "-fit"});
  invocation.log.line("Simulated {} x {}; the QTL are in {}.truth.tsv. To find them:\n  {}",
                      count_of(options.individuals, "individual"),
                      count_of(options.markers, "marker"), out, shell_text(next));
}

}  // namespace winnow
