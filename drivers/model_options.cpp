#include "drivers/model_options.hpp"

#include <fmt/format.h>

#include "drivers/prior_settings.hpp"
#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "engine/likelihoods/gaussian.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::vector<std::string> variational_names() {
  std::vector<std::string> names;
  for (const Model& model : models()) {
    if (model.variational.make != nullptr) names.push_back(model.name);
  }
  return names;
}

FitOptions choose_fit(const std::string& word, const ModelArguments& arguments,
                      bool has_random_effects) {
  const Index colon = word.find(':');
  const std::string name = word.substr(0, colon);
  const std::string method = colon == std::string::npos ? arguments.method : word.substr(colon + 1);
  const auto model = std::ranges::find(models(), name, &Model::name);
  if (model == models().end() || (method != "gibbs" && method != "vb")) {
    throw InputError(
        "--model {} does not exist; the choices are {}, each perhaps with :gibbs or :vb{}",
        in_quotes(word), fmt::join(model_names(), ", "), suggestion(name, model_names()));
  }
  FitOptions options = arguments.fit;
  options.model = &*model;
  options.sampler = arguments.sampler == "plain" ? Sampler::plain : Sampler::informed;
  if (method == "vb") {
    options.method = Method::variational;
    options.most_variational_sweeps =
        arguments.iterations.value_or(options.most_variational_sweeps);
  } else {
    options.method = arguments.init == "vb" ? Method::gibbs_from_variational : Method::gibbs;
    options.schedule = Schedule::from(arguments.iterations, arguments.burn_in,
                                      options.is_for_prediction ? 500 : 1000);
  }
  if (options.method != Method::gibbs && model->variational.make == nullptr) {
    throw InputError(
        "{} has no variational fit, so it needs --method gibbs and no --init vb; {} have one", name,
        fmt::join(variational_names(), ", "));
  }
  if (options.method == Method::variational && has_random_effects) {
    throw InputError(
        "--random needs --method gibbs; with vb, name the factor in --covar-name instead");
  }
  return options;
}

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names(models().size());
  std::ranges::transform(models(), names.begin(), &Model::name);
  return names;
}

void add_model_options(CommandLine& command_line, ModelArguments& arguments) {
  FitOptions& fit = arguments.fit;
  command_line.add_choice("--method NAME", arguments.method, {"gibbs", "vb"},
                          "Exact sampling, or variational Bayes");
  command_line.add_number("--maf X", fit.least_frequency, 0, 0.5,
                          "Set aside markers with a rarer minor allele");

  command_line.section("Priors");
  command_line.add_number("--prior-heritability X", fit.priors.heritability, 0.001, 0.999,
                          "What the markers are expected to explain");
  command_line.add_number("--prior-qtl X", fit.priors.qtl, 0.01, 1e9,
                          "How many QTL spike-slab expects");
  command_line.add("--prior NAME=A,B", arguments.priors,
                   "A hyperparameter's prior, as in variance_ratio=2,0.001");
  command_line.add("--fix NAME=X", arguments.fixed,
                   "Its value instead, as in inclusion_probability=0.01");

  command_line.section("Sampling");
  command_line.add_number("--chains N", fit.chains, 1, 1024, "For each fit");
  command_line.add_number(
      "--iterations N", arguments.iterations, 1, 1e9,
      "Per chain, burn-in included (default: until the diagnostics pass); for vb, the most sweeps");
  command_line.add_number("--burn-in N", arguments.burn_in, 0, 1e9,
                          fmt::format("Default: a fifth of --iterations, or else {}",
                                      fit.is_for_prediction ? 500 : 1000));
  command_line.add_choice("--sampler NAME", arguments.sampler, {"informed", "plain"},
                          "With moves that mix faster, or single-site");
  command_line.add_choice("--init NAME", arguments.init, {"zero", "vb"},
                          "The effects that chains start from");
  add_seed_option(command_line, fit.seed);
}

std::vector<FitOptions> choose_fits(std::span<const std::string> names,
                                    const ModelArguments& arguments, const Predictors& predictors,
                                    Index threads) {
  const auto random = std::span(predictors.variables).subspan(predictors.covariates);
  std::vector<FitOptions> fits;
  std::vector<Setting> settings;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1)
      throw InputError("--model names {} twice; name it once", in_quotes(name));
    fits.push_back(choose_fit(name, arguments, !random.empty()));
    std::ranges::copy(fits.back().model->settings, std::back_inserter(settings));
  }
  settings.push_back(GaussianLikelihood::setting());
  for (const Variable& factor : random) settings.push_back(RandomEffects::setting(factor.name));
  for (FitOptions& fit : fits) {
    read_prior_settings(arguments.priors, arguments.fixed, settings, fit.priors);
    fit.threads = threads;
  }
  return fits;
}

std::map<std::string, std::string> settings_of(const ModelArguments& arguments,
                                               const InputOptions& input, const Dataset& data) {
  const auto list = [](const auto& items) { return fmt::format("{}", fmt::join(items, ",")); };
  const auto length = [](std::optional<Index> given) {
    return given ? std::to_string(*given) : "automatic";
  };
  const FitOptions& fit = arguments.fit;
  return {{"method", arguments.method},
          {"sampler", arguments.sampler},
          {"init", arguments.init},
          {"chains", std::to_string(fit.chains)},
          {"iterations", length(arguments.iterations)},
          {"burn-in", length(arguments.burn_in)},
          {"prior-heritability", fmt::format("{}", fit.priors.heritability)},
          {"prior-qtl", fmt::format("{}", fit.priors.qtl)},
          {"prior", list(arguments.priors)},
          {"fix", list(arguments.fixed)},
          {"maf", fmt::format("{}", fit.least_frequency)},
          {"chr", list(input.chromosomes)},
          {"trait", list(data.records().trait_names())},
          {"covar-name", list(input.covariates)},
          {"factor", list(input.factors)},
          {"random", list(input.random)},
          {"weights", input.weights},
          {"missing", list(input.missing)},
          {"missing-call", list(input.missing_calls)}};
}

}  // namespace winnow
