#pragma once

#include "drivers/command_line.hpp"
#include "io/input/input_options.hpp"

namespace winnow {

struct RunOptions {
  std::string out = "winnow";
  std::optional<Index> threads;
  std::optional<Index> shards;
  std::string kernels;
  double checkpoint_seconds = 600;
  bool restart = false;
};

void add_genotype_options(CommandLine& command_line, InputOptions& options);
void add_trait_options(CommandLine& command_line, InputOptions& options);
void add_missing_option(CommandLine& command_line, InputOptions& options);
void add_seed_option(CommandLine& command_line, std::uint64_t& seed);
void add_run_options(CommandLine& command_line, RunOptions& options);
/// After those, for commands whose work is farmed.
void add_farm_options(CommandLine& command_line, RunOptions& options);

}  // namespace winnow
