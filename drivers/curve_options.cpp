#include "drivers/curve_options.hpp"

#include "engine/error.hpp"

namespace winnow {
namespace {

/// In the order of their numbers of terms.
const std::vector<std::string> individual_parts{"none", "intercept", "slope", "curve"};

bool is_varying(const FitOptions& fit) { return fit.model != nullptr && fit.model->has_curves; }

}  // namespace

void add_curve_options(CommandLine& command_line, CurveArguments& arguments,
                       VaryingOptions& options) {
  command_line.section("The varying-coefficient model");
  command_line.add_number("--basis K", options.basis, 2, 40,
                          "The most spline functions in a curve");
  command_line.add_choice("--residual NAME", arguments.residual, {"ar1", "diagonal"},
                          "The noise over time");
  command_line.add_choice("--individual NAME", arguments.individual, individual_parts,
                          "What each individual has of its own");
  command_line.add_number("--max-markers N", options.most_markers, 1, 500, "Where the search ends");
}

void read_curve_options(const CurveArguments& arguments, const Dataset& data, FitOptions& fit) {
  fit.has_visits = data.records().visits(0) != nullptr;
  if (is_varying(fit) && !fit.has_visits)
    throw InputError("{} needs repeated records; give --time, and no --two-step", fit.name());
  if (!fit.has_visits) return;
  if (!is_varying(fit) && fit.name() != "lasso" &&
      (fit.name() != "spike-slab" || fit.method != Method::gibbs)) {
    throw InputError(
        "{}{} has no model of the visits; add --two-step, or use spike-slab by Gibbs sampling, "
        "lasso or varying-coefficient",
        fit.name(), fit.name() == "spike-slab" ? " by variational Bayes" : "");
  }
  if (fit.model == nullptr && fit.regression.tuning && fit.regression.uses_folds()) {
    throw InputError(
        "the lasso of visits is tuned by --tune aic, bic or ebic; to compare values of --lambda by "
        "prediction, run winnow cv with each");
  }
  fit.varying.is_autoregressive = arguments.residual == "ar1";
  if (arguments.individual != "curve")
    fit.varying.individual_terms =
        std::ranges::find(individual_parts, arguments.individual) - individual_parts.begin();
}

void refuse_unused_curve_options(const CommandLine& command_line,
                                 std::span<const FitOptions> fits) {
  for (const char* flag : {"--basis", "--residual", "--individual", "--max-markers"}) {
    if (command_line.was_given(flag) && std::ranges::none_of(fits, is_varying))
      throw InputError("{} does not apply to {}; it is for --model varying-coefficient", flag,
                       fits[0].name());
  }
}

void log_curve_choices(const FitOptions& fit, Log& log) {
  if (!is_varying(fit) || fit.varying.individual_terms > 2) return;
  log.line(
      "WARNING: where individuals differ in ways that --individual leaves out, false QTL take "
      "their place; confirm any with --permutations");
}

void add_settings(const CurveArguments& arguments, const VaryingOptions& options,
                  std::map<std::string, std::string>& settings) {
  settings.insert({{"basis", std::to_string(options.basis)},
                   {"residual", arguments.residual},
                   {"individual", arguments.individual},
                   {"max-markers", std::to_string(options.most_markers)}});
}

}  // namespace winnow
