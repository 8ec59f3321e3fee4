#include "drivers/shared_options.hpp"

#include "engine/error.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {

void add_genotype_options(CommandLine& command_line, InputOptions& options) {
  command_line.section("Genotypes");
  command_line.add("--bfile PREFIX", options.bfile, "PLINK bed, bim and fam files");
  command_line.add("--geno FILE", options.geno,
                   "VCF, BCF, PLINK raw or ped, HapMap, BIMBAM, R/qtl or a table; gzipped or not");
  command_line.excludes("--bfile");
  command_line.add("--map FILE", options.map, "A table of marker, chr and pos");
  command_line.excludes("--bfile");
  command_line.add("--missing-call A,B", options.missing_calls,
                   "More codes for a missing call, or 'none'");
  command_line.excludes("--bfile");
  command_line.add("--genotypes A,H,B", options.genotype_codes,
                   "A table's codes for 0, 1 and 2 copies (default: told from the table)");
  command_line.excludes("--bfile");
  command_line.add("--samples FILE", options.samples,
                   "The ids, in order, of genotypes that have none, such as BIMBAM's");
  command_line.needs("--geno");
  command_line.add("--hard-calls", options.hard_calls,
                   "Take a VCF's GT even where it has dosages (DS)");
  command_line.excludes("--bfile");
  command_line.add_choice("--cross TYPE", options.cross, cross_names,
                          "Fill missing calls from flanking markers");
  command_line.add("--keep FILE", options.keep, "Use only the individuals listed");
  command_line.add("--remove FILE", options.remove, "Drop the individuals listed");
  command_line.add("--extract FILE", options.extract, "Use only the markers listed");
  command_line.add("--exclude FILE", options.exclude, "Drop the markers listed");
  command_line.add("--chr A,B", options.chromosomes, "Use only these chromosomes");
}

void add_trait_options(CommandLine& command_line, InputOptions& options) {
  command_line.section("Traits and covariates");
  command_line.add(
      "--pheno FILE", options.pheno,
      "A table of traits, with an id column (default: those of a fam, ped or R/qtl file)");
  command_line.add("--trait A,B", options.traits, "The traits, or 'all'");
  command_line.add_choice("--family NAME", options.family, {"gaussian", "binomial"},
                          "Default: binomial for cases and controls, where the method has it");
  command_line.add("--covar FILE", options.covar,
                   "A table of covariates; text columns are factors");
  command_line.add("--covar-name A,B", options.covariates,
                   "Covariates to use (default: all of --covar), or columns of --pheno");
  command_line.add("--factor A,B", options.factors, "Covariates whose numbers are labels");
  command_line.add("--weights COLUMN", options.weights,
                   "A record's residual variance is in proportion to 1 / weight");
  add_missing_option(command_line, options);
  add_time_option(command_line, options);
  command_line.excludes("--weights");
  command_line.add("--two-step", options.is_two_step,
                   "Take each individual's level and slope as two traits");
  command_line.needs("--time");
}

void add_time_option(CommandLine& command_line, InputOptions& options) {
  command_line.add(
      "--time COLUMN", options.time,
      "Of repeated records; or what precedes the times in a wide table's headers, or 'header'");
}

void add_times_option(CommandLine& command_line, std::vector<std::string>& times) {
  command_line.add("--times X,Y", times,
                   "At which curves are predicted (default: eleven over their range)");
}

void refuse_beside_time(const CommandLine& command_line, const InputOptions& input,
                        std::initializer_list<std::string> flags) {
  if (input.time.empty()) return;
  if (input.family == "binomial")
    throw InputError("--time is for quantitative traits; leave out --family binomial");
  for (const std::string& flag : flags) {
    if (!input.is_two_step && command_line.was_given(flag))
      throw InputError(
          "{} does not go with a model of the visits themselves; add --two-step, or leave it out",
          flag);
  }
}

void add_fold_options(CommandLine& command_line, std::string section, std::string& folds,
                      InputOptions& options) {
  command_line.section(std::move(section));
  command_line.add("--folds K|FILE", folds, "How many to draw, or a table of id and fold");
  command_line.add("--leave-out COLUMN", options.leave_out,
                   "Hold out whole families: a column of --pheno or --covar, or FID");
}

void add_frequency_option(CommandLine& command_line, double& least) {
  command_line.add_number("--maf X", least, 0, 0.5, "Set aside markers with a rarer minor allele");
}

std::map<std::string, std::string> settings_of(const InputOptions& input, double least_frequency,
                                               const Dataset& data) {
  const Predictors& predictors = data.records().predictors(0);
  std::vector<std::string> covariates(predictors.covariates);
  std::ranges::transform(std::span(predictors.variables).first(covariates.size()),
                         covariates.begin(), &Variable::name);
  return {{"covariates", listed(covariates)},
          {"filled-cross", data.filled_cross()},
          {"maf", fmt::format("{}", least_frequency)},
          {"chr", listed(input.chromosomes)},
          {"trait", listed(data.records().trait_names())},
          {"family", input.family},
          {"time", input.time},
          {"two-step", fmt::format("{}", input.is_two_step)},
          {"study-trait", input.studies.empty() ? "" : listed(input.traits)},
          {"covar-name", listed(input.covariates)},
          {"factor", listed(input.factors)},
          {"weights", input.weights},
          {"missing", listed(input.missing)},
          {"genotypes", listed(input.genotype_codes)},
          {"hard-calls", fmt::format("{}", input.hard_calls)},
          {"missing-call", listed(input.missing_calls)}};
}

void refuse_weighted_logistic(const InputOptions& input) {
  if (input.family != "binomial" || input.weights.empty()) return;
  throw InputError(
      "--weights are for residual variances, which --family binomial lacks; drop one of the two");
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
  command_line.add("--dry-run", options.is_dry,
                   "Check the input, say what the run would use and take, and write nothing");
  command_line.add_number("--memory MB", options.megabytes, 1, 1e9,
                          "That a rank may take (default: its share of the node's)");
}

void add_farm_options(CommandLine& command_line, RunOptions& options) {
  command_line.add_number("--shards N", options.shards, 1, 1e6,
                          "Ranks that divide the markers (default: automatic)");
  command_line.add_number("--sample-shards N", options.sample_shards, 1, 1e6,
                          "Ranks that divide the individuals (default: automatic)");
  command_line.add_number("--checkpoint-every SECONDS", options.checkpoint_seconds, 0, 1e9,
                          "Also on SIGUSR1 and SIGTERM, which then stop the run");
  command_line.add("--restart", options.restart, "Discard a checkpoint instead of resuming it");
}

}  // namespace winnow
