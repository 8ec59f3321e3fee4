#pragma once
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/command_line.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

struct RunOptions {
  std::string out = "winnow";
  std::optional<Index> threads;
  std::optional<Index> shards;
  std::optional<Index> sample_shards;
  std::string kernels;
  double checkpoint_seconds = 600;
  bool restart = false;
  bool is_dry = false;
  std::optional<Index> megabytes;
};

void add_genotype_options(CommandLine& command_line, InputOptions& options);
void add_trait_options(CommandLine& command_line, InputOptions& options);
void add_missing_option(CommandLine& command_line, InputOptions& options);
void add_time_option(CommandLine& command_line, InputOptions& options);
void add_times_option(CommandLine& command_line, std::vector<std::string>& times);
/// Throws an InputError if --time without --two-step comes with one of the flags.
void refuse_beside_time(const CommandLine& command_line, const InputOptions& input,
                        std::initializer_list<std::string> flags);
void add_fold_options(CommandLine& command_line, std::string section, std::string& folds,
                      InputOptions& options);
void add_frequency_option(CommandLine& command_line, double& least);
void add_seed_option(CommandLine& command_line, std::uint64_t& seed);
void add_run_options(CommandLine& command_line, RunOptions& options);
/// After those, for commands whose work is farmed.
void add_farm_options(CommandLine& command_line, RunOptions& options);

void refuse_weighted_logistic(const InputOptions& input);

template <class Items>
std::string listed(const Items& items) {
  return fmt::format("{}", fmt::join(items, ","));
}

/// Those of the input that affect a result, for its Provenance.
std::map<std::string, std::string> settings_of(const InputOptions& input, double least_frequency,
                                               const Dataset& data);

}  // namespace winnow
