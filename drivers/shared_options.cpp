#include "drivers/shared_options.hpp"

#include "kernels/instruction_set.hpp"

namespace winnow {

void add_genotype_options(CommandLine& command_line, InputOptions& options) {
  command_line.section("Genotypes");
  command_line.add("--bfile PREFIX", options.bfile, "PLINK bed, bim and fam files");
  command_line.add("--geno FILE", options.geno, "A table: an id, then a column for each marker");
  command_line.excludes("--bfile");
  command_line.add("--map FILE", options.map, "A table of marker, chr and pos");
  command_line.needs("--geno");
  command_line.add("--missing-call A,B", options.missing_calls,
                   "More codes for a missing call, or 'none'");
  command_line.needs("--geno");
  command_line.add("--keep FILE", options.keep, "Use only the individuals listed");
  command_line.add("--remove FILE", options.remove, "Drop the individuals listed");
  command_line.add("--extract FILE", options.extract, "Use only the markers listed");
  command_line.add("--exclude FILE", options.exclude, "Drop the markers listed");
  command_line.add("--chr A,B", options.chromosomes, "Use only these chromosomes");
}

void add_trait_options(CommandLine& command_line, InputOptions& options) {
  command_line.section("Traits and covariates");
  command_line.add("--pheno FILE", options.pheno, "A table of traits, with an id column");
  command_line.require();
  command_line.add("--trait A,B", options.traits, "Traits to fit, each on its own, or 'all'");
  command_line.add_choice("--family NAME", options.family, {"gaussian"},
                          "The trait's distribution");
  command_line.add("--covar FILE", options.covar,
                   "A table of covariates; text columns are factors");
  command_line.add("--covar-name A,B", options.covariates,
                   "Covariates to use (default: all of --covar), or columns of --pheno");
  command_line.add("--factor A,B", options.factors, "Covariates whose numbers are labels");
  command_line.add("--random A,B", options.random,
                   "Factors with random effects, such as cage or herd");
  command_line.add("--weights COLUMN", options.weights,
                   "A record's residual variance is in proportion to 1 / weight");
  add_missing_option(command_line, options);
}

void add_missing_option(CommandLine& command_line, InputOptions& options) {
  command_line.add("--missing A,B", options.missing, "More codes for a missing value, or 'none'");
}

void add_seed_option(CommandLine& command_line, std::uint64_t& seed) {
  command_line.add_number("--seed N", seed, 0, 9e15, "The same seed gives the same result");
}

void add_run_options(CommandLine& command_line, RunOptions& options) {
  command_line.section("Running");
  command_line.add("--out PREFIX", options.out, "Where results go");
  command_line.add_number("--threads N", options.threads, 1, 4096,
                          "Per rank (default: the rank's cores)");
  std::vector<std::string> sets;
  for (const auto set : kernels::supported_instruction_sets()) sets.emplace_back(name(set));
  command_line.add_choice("--kernels NAME", options.kernels, sets,
                          "Instruction set (default: the fastest)");
}

void add_farm_options(CommandLine& command_line, RunOptions& options) {
  command_line.add_number("--shards N", options.shards, 1, 1e6,
                          "Ranks that share one copy of the markers (default: automatic)");
  command_line.add_number("--checkpoint-every SECONDS", options.checkpoint_seconds, 0, 1e9,
                          "Also on SIGUSR1 and SIGTERM, which then stop the run");
  command_line.add("--restart", options.restart, "Discard a checkpoint instead of resuming it");
}

}  // namespace winnow
