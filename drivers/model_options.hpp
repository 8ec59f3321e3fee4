#pragma once

#include "drivers/curve_options.hpp"
#include "drivers/group_options.hpp"
#include "drivers/regression_options.hpp"
#include "engine/fitting/fit.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

/// The options that `fit` and `cv` share about models and how they are fitted.
struct ModelArguments {
  FitOptions fit;
  std::string method = "gibbs";
  std::string sampler = "informed";
  std::string init = "zero";
  std::optional<Index> iterations;
  std::optional<Index> burn_in;
  std::vector<std::string> priors;
  std::vector<std::string> fixed;
  RegressionArguments regression;
  GroupArguments groups;
  CurveArguments curves;
  std::string screen;
  std::string pairs;
};

std::vector<std::string> model_names();

/// Whether a joint fit by each of these models can impute missing traits.
bool all_impute_traits(std::span<const std::string> names);

/// Adds to the section "Model", and then opens others.
void add_model_options(CommandLine& command_line, ModelArguments& arguments, InputOptions& input);

/// The options for each of `names`, which may end in ":vb" or ":gibbs". Throws an InputError for a
/// combination that does not exist.
std::vector<FitOptions> choose_fits(std::span<const std::string> names,
                                    const CommandLine& command_line,
                                    const ModelArguments& arguments, const InputOptions& input,
                                    const Dataset& data, Index threads);

/// Says on which scale binary traits are fitted, and what could surprise: a long search for pairs,
/// or joint traits in very different units.
void log_choices(std::span<const FitOptions> fits, const Dataset& data, Log& log);

/// All options that affect a result, for its Provenance.
std::map<std::string, std::string> settings_of(const ModelArguments& arguments,
                                               const InputOptions& input, const Dataset& data);

}  // namespace winnow
