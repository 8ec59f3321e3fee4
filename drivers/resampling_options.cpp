#include "drivers/resampling_options.hpp"

#include "engine/error.hpp"
#include "engine/resampling/confounding.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/resampling/structure.hpp"
#include "engine/scan/marker_scan.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Whether the trait has other individuals than the one before.
bool opens_a_sample(const Records& records, Index trait) {
  return trait == 0 || records.members(trait) != records.members(trait - 1);
}

[[noreturn]] void refuse_structure(const Trait& trait, const std::string& evidence,
                                   const ResamplingArguments& arguments, const InputOptions& input,
                                   std::string_view hint = "") {
  throw InputError(
      "trait {}: its individuals form families or subpopulations{}: {}, so {} would declare false "
      "QTL; name {} families in "
      "--within COLUMN (or FID), {}or for subpopulations without close relatives put principal "
      "components in --covar{}; "
      "--assume-unrelated skips this check",
      in_quotes(trait.name), input.within.empty() ? "" : " even within " + in_quotes(input.within),
      evidence, arguments.permutes ? "free permutation" : "treating them as independent",
      input.within.empty() ? "the" : "closer", arguments.offers_kinship ? "add --kinship, " : "",
      hint);
}

void check_genotypes(const Trait& trait, const Genotypes& genotypes,
                     const ResamplingArguments& arguments, const InputOptions& input, Log& log) {
  const Structure structure = measure_structure(genotypes, trait);
  const std::string evidence = fmt::format(
      "{} correlate {:.2f} times as much as by chance",
      structure.has_chromosomes ? "markers on different chromosomes" : "distant markers",
      structure.inflation);
  if (arguments.with_kinship) {
    if (structure.matters() || !structure.is_telling) return;
    return log.line(
        "WARNING: {}: the genotypes show no families ({}), so --kinship takes the QTL themselves "
        "for "
        "relatedness and may hide them; leave it out",
        trait.name, evidence);
  }
  if (structure.matters()) {
    refuse_structure(trait, evidence, arguments, input,
                     structure.has_chromosomes
                         ? ""
                         : "; if this is one cross, give all its chromosomes and their --map");
  }
  log.line("{}: taken as unrelated: {}", trait.name,
           structure.is_telling
               ? evidence
               : "the unlinked markers or the individuals are too few to show families");
}

void check_trait(const Trait& trait, const Confounding& found, const ResamplingArguments& arguments,
                 const InputOptions& input) {
  if (found.follows_subpopulations && !arguments.with_kinship) {
    refuse_structure(
        trait,
        fmt::format("its genetic scores from different chromosomes correlate by {:.2f}",
                    found.score_correlation),
        arguments, input);
  }
  if (!found.follows_calls || !arguments.needs_equal_variances) return;
  throw InputError(
      "trait {}: individuals with extreme values have more calls or more variable ones, as after "
      "selective genotyping, which inflates "
      "every test {:.2f} times; name a column in --within that tells the fully genotyped ones from "
      "the others, or use only markers that "
      "all have; --assume-unrelated skips this check",
      in_quotes(trait.name), found.variance_ratio);
}

}  // namespace

void add_permutation_options(CommandLine& command_line, ResamplingArguments& arguments,
                             InputOptions& input) {
  command_line.section("Significance");
  command_line.add_number("--permutations B", arguments.replicates, 1, most_replicates,
                          "For genome-wide thresholds; a larger B extends the result in --out");
  add_resampling_options(command_line, arguments, input, "--permutations");
}

void add_resampling_options(CommandLine& command_line, ResamplingArguments& arguments,
                            InputOptions& input, const std::string& needed) {
  const auto tie = [&] {
    if (!needed.empty()) command_line.needs(needed);
  };
  command_line.add_number("--level X", arguments.level, 1e-6, 0.5, "The error rate to hold");
  tie();
  command_line.add("--within COLUMN", input.within,
                   "Strata such as families, which also become a covariate; or FID");
  tie();
  command_line.add("--assume-unrelated", arguments.assumes_unrelated,
                   "Go on even if the genotypes show families or subpopulations");
  tie();
}

void add_settings(const ResamplingArguments& arguments, const InputOptions& input,
                  std::map<std::string, std::string>& settings) {
  settings.insert({{arguments.permutes ? "permutations" : "replicates",
                    std::to_string(arguments.replicates.value_or(0))},
                   {"level", fmt::format("{}", arguments.level)},
                   {"within", input.within},
                   {"kinship", fmt::format("{}", arguments.with_kinship)}});
}

std::string scheme_of(const ResamplingArguments& arguments, const InputOptions& input) {
  return fmt::format(
      "permutation of {}{}{}", arguments.with_kinship ? "whitened residuals" : "individuals",
      input.within.empty() ? "" : " within " + input.within,
      arguments.assumes_unrelated && !arguments.with_kinship ? ", assumed unrelated" : "");
}

void refuse_large_kinships(const Records& records) {
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    const Index count = std::ranges::count(records.members(trait), true);
    if (count <= most_related_individuals) continue;
    throw InputError(
        "trait {} has {}, and --kinship takes at most {}; choose fewer with --keep, or use winnow "
        "fit, whose "
        "markers absorb relatedness, with --within for any permutations",
        in_quotes(records.traits()[trait].name), count_of(count, "individual"),
        count_of(most_related_individuals, "individual"));
  }
}

void check_permutations(const ResamplingArguments& arguments, const InputOptions& input,
                        const Dataset& data, Log& log) {
  if (!arguments.replicates) return;
  const Index count = *arguments.replicates;
  const double level = arguments.level;
  if (NullDistribution::tail_size(level, count) == 0) {
    throw InputError(
        "--permutations {} cannot give a p-value below {:.3g}, so nothing could be significant at "
        "--level {}; give at "
        "least {:.0f}, and better {:.0f}",
        count, 1 / static_cast<double>(count + 1), level, std::ceil(1 / level - 1e-9) - 1,
        50 / level);
  }
  for (Index index = 0; index < data.records().traits().size(); ++index) {
    if (!opens_a_sample(data.records(), index)) continue;
    const Trait trait = data.records().trait(index);
    const double different = std::pow(
        10,
        std::min(18.0, Shuffler(arguments.plan(0, data), trait, data.records().individuals().size())
                           .log10_permutations()));
    const std::string units =
        input.within.empty() ? "its individuals" : "the strata of " + in_quotes(input.within);
    if (different * level < 1 - 1e-9) {
      throw InputError(
          "trait {}: {} can be permuted in only {:.0f} ways, too few for --level {}; join small "
          "strata, or raise --level",
          in_quotes(trait.name), units, different, level);
    }
    if (different < 10 * static_cast<double>(count)) {
      log.line("WARNING: {}: {} can be permuted in only {:.0f} ways, so permutations will repeat",
               trait.name, units, different);
    }
  }
}

void check_structure(const ResamplingArguments& arguments, const InputOptions& input,
                     const Dataset& data, const Genotypes& genotypes, Log& log) {
  if (!arguments.replicates || arguments.assumes_unrelated) return;
  const Records& records = data.records();
  std::optional<ConfoundingCheck> confounding;
  for (Index index = 0; index < records.traits().size(); ++index) {
    const Trait trait = records.trait(index);
    if (opens_a_sample(records, index) || !confounding) {
      check_genotypes(trait, genotypes, arguments, input, log);
      confounding.emplace(genotypes, trait);
    }
    check_trait(trait, confounding->of(trait, arguments.plan(0, data)), arguments, input);
  }
}

}  // namespace winnow
