#pragma once

#include <map>

#include "drivers/command_line.hpp"
#include "engine/fitting/fit.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

/// The options of the varying-coefficient model.
struct CurveArguments {
  std::string residual = "ar1";
  std::string individual = "curve";
};

void add_curve_options(CommandLine& command_line, CurveArguments& arguments,
                       VaryingOptions& options);

/// Throws an InputError if the model does not go with the traits' being longitudinal, or not.
void read_curve_options(const CurveArguments& arguments, const Dataset& data, FitOptions& fit);

void refuse_unused_curve_options(const CommandLine& command_line, std::span<const FitOptions> fits);

/// Warns of a residual model that gives false QTL.
void log_curve_choices(const FitOptions& fit, Log& log);

void add_settings(const CurveArguments& arguments, const VaryingOptions& options,
                  std::map<std::string, std::string>& settings);

}  // namespace winnow
