#pragma once

#include "drivers/command_line.hpp"
#include "engine/resampling/plan.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

/// The options of permutation tests, and those that `select` shares with them.
struct ResamplingArguments {
  std::optional<Index> replicates;
  double level = 0.05;
  bool with_kinship = false;
  bool assumes_unrelated = false;
  bool offers_kinship = true;
  bool permutes = true;
  bool needs_equal_variances = true;

  ResamplingPlan plan(std::uint64_t seed, const Dataset& data) const {
    return {replicates.value_or(0), seed, data.records().stratum_of(), with_kinship};
  }
};

inline constexpr double most_replicates = 1e7;

/// These open the section "Significance". A command adds its own --kinship.
void add_permutation_options(CommandLine& command_line, ResamplingArguments& arguments,
                             InputOptions& input);
/// --level, --within and --assume-unrelated, each of which may need another flag.
void add_resampling_options(CommandLine& command_line, ResamplingArguments& arguments,
                            InputOptions& input, const std::string& needed = "");

void add_settings(const ResamplingArguments& arguments, const InputOptions& input,
                  std::map<std::string, std::string>& settings);

/// How the individuals are permuted, in words.
std::string scheme_of(const ResamplingArguments& arguments, const InputOptions& input);

/// Throws an InputError if a trait has too many individuals for --kinship.
void refuse_large_kinships(const Records& records);

/// Throws an InputError if the permutations, or the strata's, are too few for the level.
void check_permutations(const ResamplingArguments& arguments, const InputOptions& input,
                        const Dataset& data, Log& log);

/// Throws an InputError if the individuals are related in a way that the options do not allow for.
/// Collective over the team.
void check_structure(const ResamplingArguments& arguments, const InputOptions& input,
                     const Dataset& data, const Genotypes& genotypes, Log& log);

}  // namespace winnow
