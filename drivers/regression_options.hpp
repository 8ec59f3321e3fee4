#pragma once

#include <map>

#include "drivers/command_line.hpp"
#include "engine/fitting/fit.hpp"
#include "io/input/input_options.hpp"

namespace winnow {

/// The options of models without a prior, as they were typed.
struct RegressionArguments {
  std::string tune;
  std::string direction = "both";
  std::vector<std::string> lambdas;
  bool keeps_scales = false;
};

void add_regression_options(CommandLine& command_line, RegressionArguments& arguments,
                            RegressionOptions& options);

/// Completes the options of `fit`, whose model is set. Throws an InputError for a combination that
/// does not exist.
void read_regression_options(const RegressionArguments& arguments, const InputOptions& input,
                             RegressionOptions& options);

/// Throws an InputError if one of those options was given, but applies to none of the fits.
void refuse_unused_options(const CommandLine& command_line, std::span<const FitOptions> fits);

/// The names of the models for which `has` holds, for a message.
std::string regression_names(const std::function<bool(const RegressionModel&)>& has);

void add_settings(const RegressionArguments& arguments, const RegressionOptions& options,
                  std::map<std::string, std::string>& settings);

}  // namespace winnow
