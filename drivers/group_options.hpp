#pragma once

#include <map>

#include "drivers/command_line.hpp"
#include "engine/fitting/fit.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

/// The options for groups of markers, and for traits or studies that are fitted together.
struct GroupArguments {
  std::string em = "global";
};

void add_group_options(CommandLine& command_line, GroupArguments& arguments,
                       GroupPriorOptions& priors, InputOptions& input);

/// Sets how the fit takes its responses and groups. Throws an InputError for a combination that
/// does not exist.
void read_group_options(const CommandLine& command_line, const GroupArguments& arguments,
                        const InputOptions& input, const Dataset& data, FitOptions& fit);

/// Throws an InputError for an option that none of the fits would use.
void refuse_unused_group_options(const CommandLine& command_line, const Dataset& data,
                                 std::span<const FitOptions> fits);

void add_settings(const GroupArguments& arguments, const GroupPriorOptions& priors,
                  std::map<std::string, std::string>& settings);

}  // namespace winnow
