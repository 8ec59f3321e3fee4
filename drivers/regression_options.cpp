#include "drivers/regression_options.hpp"

#include <fmt/ranges.h>

#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

// In the order of their enumerations.
const std::vector<std::string> tunings{"cv", "cv-1se", "aic", "bic", "ebic"};
const std::vector<std::string> directions{"forward", "backward", "both"};

template <class Choice>
Choice choice_of(const std::string& word, const std::vector<std::string>& words) {
  return static_cast<Choice>(std::ranges::find(words, word) - words.begin());
}

std::vector<double> read_lambdas(std::span<const std::string> words) {
  std::vector<double> lambdas;
  for (const std::string& word : words) {
    lambdas.push_back(parse_number(word).value_or(-1));
    if (lambdas.back() < 0 || lambdas.back() > 1e100) {
      throw InputError("--lambda needs numbers from 0 to 1e100, not {}", in_quotes(word));
    }
  }
  std::ranges::sort(lambdas, std::greater{});
  lambdas.erase(std::ranges::unique(lambdas).begin(), lambdas.end());
  return lambdas;
}

}  // namespace

void add_regression_options(CommandLine& command_line, RegressionArguments& arguments,
                            RegressionOptions& options) {
  command_line.section("Penalised and stepwise models");
  command_line.add_choice("--tune NAME", arguments.tune, tunings,
                          "Default: cv, or for stepwise bic or ebic");
  command_line.add("--lambda X,Y", arguments.lambdas,
                   "As in glmnet (default: a path from the largest down)");
  command_line.add_number("--lambda-min-ratio X", options.least_ratio, 1e-9, 0.999999,
                          "Where that path ends");
  command_line.excludes("--lambda");
  command_line.add_number("--lambda-count N", options.path_length, 2, 10'000, "Its length");
  command_line.excludes("--lambda");
  command_line.add_number("--alpha X", options.alpha, 0, 1,
                          "The lasso's share of a mixed penalty (default: 0.5)");
  command_line.add("--no-standardize", arguments.keeps_scales,
                   "Penalise effects per allele, not per standard deviation");
  command_line.add("--scale-traits", options.scales_traits,
                   "Give joint traits equal weight, whatever their units");
  command_line.needs("--joint");
  command_line.add_choice("--direction NAME", arguments.direction, directions, "Of stepwise");
}

std::string regression_names(const std::function<bool(const RegressionModel&)>& has) {
  std::vector<std::string> names;
  for (const RegressionModel& model : regression_models()) {
    if (has(model)) names.push_back(model.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void read_regression_options(const RegressionArguments& arguments, const InputOptions& input,
                             RegressionOptions& options) {
  const RegressionModel& model = *options.model;
  if (!input.random.empty()) {
    throw InputError(
        "--random needs a Bayesian model; with {}, name the factor in --covar-name instead",
        model.name);
  }
  if (!arguments.tune.empty()) options.tuning = choice_of<Tuning>(arguments.tune, tunings);
  options.direction = choice_of<Direction>(arguments.direction, directions);
  options.standardises = !arguments.keeps_scales;
  if (model.is_penalised()) options.lambdas = read_lambdas(arguments.lambdas);
}

void refuse_unused_options(const CommandLine& command_line, std::span<const FitOptions> fits) {
  const auto require = [&](std::initializer_list<std::string> flags,
                           const std::function<bool(const RegressionModel&)>& has) {
    const bool is_used = std::ranges::any_of(fits, [&](const FitOptions& fit) {
      return fit.model == nullptr && has(*fit.regression.model);
    });
    for (const std::string& flag : flags) {
      if (is_used || !command_line.was_given(flag)) continue;
      throw InputError("{} does not apply to {}; it is for --model {}", flag, fits[0].name(),
                       regression_names(has));
    }
  };
  using Kind = RegressionModel::Kind;
  require({"--lambda", "--lambda-min-ratio", "--lambda-count", "--no-standardize"},
          &RegressionModel::is_penalised);
  // A model's own value does no harm.
  if (fits[0].model != nullptr || fits[0].regression.alpha != fits[0].regression.model->alpha) {
    require({"--alpha"}, &RegressionModel::takes_alpha);
  }
  require({"--tune"},
          [](const RegressionModel& model) { return model.kind != Kind::least_squares; });
  require({"--direction"},
          [](const RegressionModel& model) { return model.kind == Kind::stepwise; });
}

void add_settings(const RegressionArguments& arguments, const RegressionOptions& options,
                  std::map<std::string, std::string>& settings) {
  const auto number = [](std::optional<double> given) {
    return given ? fmt::format("{}", *given) : "automatic";
  };
  settings.insert({{"tune", arguments.tune},
                   {"tune-folds", std::to_string(options.folds)},
                   {"lambda", listed(arguments.lambdas)},
                   {"lambda-min-ratio", number(options.least_ratio)},
                   {"lambda-count", std::to_string(options.path_length)},
                   {"alpha", number(options.alpha)},
                   {"no-standardize", fmt::format("{}", arguments.keeps_scales)},
                   {"scale-traits", fmt::format("{}", options.scales_traits)},
                   {"direction", arguments.direction}});
}

}  // namespace winnow
