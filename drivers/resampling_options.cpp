#include "drivers/resampling_options.hpp"

#include "engine/error.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/resampling/structure.hpp"
#include "engine/scan/marker_scan.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Calls `visit` for the first of each run of traits with the same individuals.
void for_each_sample(const Records& records, const std::function<void(const Trait&)>& visit) {
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    if (trait == 0 || records.members(trait) != records.members(trait - 1))
      visit(records.trait(trait));
  }
}

[[noreturn]] void refuse_structure(const Trait& trait, const Structure& structure,
                                   const ResamplingArguments& arguments,
                                   const InputOptions& input) {
  throw InputError(
      "trait {}: its individuals form families or subpopulations{}: {} correlate {:.2f} times as "
      "much as by chance, so {} "
      "would declare false QTL; {}name {} families in --within COLUMN (or FID), or for "
      "subpopulations put principal components in --covar"
      "{}; --assume-unrelated skips this check",
      in_quotes(trait.name), input.within.empty() ? "" : " even within " + in_quotes(input.within),
      structure.has_chromosomes ? "markers on different chromosomes" : "distant markers",
      structure.inflation, arguments.permutes ? "free permutation" : "treating them as independent",
      arguments.offers_kinship ? "add --kinship, or " : "", input.within.empty() ? "the" : "closer",
      structure.has_chromosomes
          ? ""
          : "; if this is one cross, give all its chromosomes and their --map");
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
  for_each_sample(data.records(), [&](const Trait& trait) {
    const double different =
        std::pow(10, std::min(18.0, Shuffler(arguments.plan(0, data), trait.rows,
                                             data.records().individuals().size())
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
  });
}

void check_structure(const ResamplingArguments& arguments, const InputOptions& input,
                     const Dataset& data, const Genotypes& genotypes, Log& log) {
  if (!arguments.replicates || arguments.with_kinship || arguments.assumes_unrelated) return;
  for_each_sample(data.records(), [&](const Trait& trait) {
    const Structure structure = measure_structure(genotypes, trait);
    if (structure.matters()) refuse_structure(trait, structure, arguments, input);
    log.line(
        "{}: no sign of families or subpopulations; unlinked markers correlate {:.2f} times as "
        "much as by chance",
        trait.name, structure.inflation);
  });
}

}  // namespace winnow
