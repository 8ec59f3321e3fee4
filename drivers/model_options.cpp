#include "drivers/model_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/prior_settings.hpp"
#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "engine/groups/group_likelihood.hpp"
#include "engine/likelihoods/gaussian.hpp"
#include "io/output/progress.hpp"
#include "io/text/numbers.hpp"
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

/// A number, or the one word that the flag takes.
Index read_count(std::string_view flag, const std::string& text, std::string_view word,
                 Index of_word) {
  if (text == word) return of_word;
  const double number = parse_number(text).value_or(0);
  if (number < 1 || number > 1e15 || number != std::floor(number) || text.contains(',')) {
    throw InputError("{} needs a whole number from 1 on, or '{}', not {}", flag, word,
                     in_quotes(text));
  }
  return static_cast<Index>(number);
}

void read_feature_options(const ModelArguments& arguments, FeatureOptions& features) {
  if (!arguments.screen.empty())
    features.screened = read_count("--screen", arguments.screen, "auto", FeatureOptions::automatic);
  if (!arguments.pairs.empty())
    features.pairs = read_count("--pairs", arguments.pairs, "all", FeatureOptions::all);
}

void add_likelihood_settings(const FitOptions& fit, const Records& records,
                             std::vector<Setting>& settings) {
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    if (!fit.samples_rows(records.is_binary(trait))) {
      settings.push_back(GaussianLikelihood::setting());
      continue;
    }
    const bool is_logistic = fit.can_be_logistic() && records.is_binary(trait);
    if (is_logistic) settings.push_back(covariate_setting);
    if (!is_logistic || fit.selects_groups()) settings.push_back(covariance_setting(is_logistic));
  }
}

FitOptions choose_fit(const std::string& word, const ModelArguments& arguments,
                      const InputOptions& input) {
  if (const auto found = std::ranges::find(regression_models(), word, &RegressionModel::name);
      found != regression_models().end()) {
    FitOptions options = arguments.fit;
    options.model = nullptr;
    options.method = Method::regression;
    options.regression.model = &*found;
    read_regression_options(arguments.regression, input, options.regression);
    return options;
  }
  const Index colon = word.find(':');
  const std::string name = word.substr(0, colon);
  const std::string method = colon == std::string::npos ? arguments.method : word.substr(colon + 1);
  const Model* model = find_model(name);
  if (model == nullptr || (method != "gibbs" && method != "vb")) {
    throw InputError(
        "--model {} does not exist; the choices are {} (a Bayesian model may end in :gibbs or "
        ":vb){}",
        in_quotes(word), fmt::join(model_names(), ", "), suggestion(name, model_names()));
  }
  FitOptions options = arguments.fit;
  options.model = model;
  options.sampler = arguments.sampler == "plain" ? Sampler::plain : Sampler::informed;
  if (method == "vb" || model->has_curves) {
    options.method = Method::variational;
    options.most_variational_sweeps =
        arguments.iterations.value_or(options.most_variational_sweeps);
  } else {
    options.method = arguments.init == "vb" ? Method::gibbs_from_variational : Method::gibbs;
    options.schedule = Schedule::from(arguments.iterations, arguments.burn_in,
                                      options.is_for_prediction ? 500 : 1000);
  }
  if (options.method != Method::gibbs && model->variational.make == nullptr && !model->has_curves) {
    throw InputError(
        "{} has no variational fit, so it needs --method gibbs and no --init vb; {} have one", name,
        fmt::join(variational_names(), ", "));
  }
  if (options.method == Method::variational && !input.random.empty()) {
    throw InputError(
        "--random needs --method gibbs; with vb, name the factor in --covar-name instead");
  }
  return options;
}

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names(models().size());
  std::ranges::transform(models(), names.begin(), &Model::name);
  std::ranges::transform(regression_models(), std::back_inserter(names), &RegressionModel::name);
  return names;
}

bool all_impute_traits(std::span<const std::string> names) {
  return std::ranges::none_of(names, [](const std::string& name) {
    return std::ranges::contains(regression_models(), name, &RegressionModel::name);
  });
}

void add_model_options(CommandLine& command_line, ModelArguments& arguments, InputOptions& input) {
  FitOptions& fit = arguments.fit;
  command_line.add_choice("--method NAME", arguments.method, {"gibbs", "vb"},
                          "Exact sampling, or variational Bayes");
  command_line.add("--random A,B", input.random,
                   "Factors with random effects, such as cage or herd");
  add_frequency_option(command_line, fit.features.least_frequency);
  command_line.add("--screen N|auto", arguments.screen,
                   "Keep only the markers that explain most alone; auto is n / ln n");
  command_line.add_number("--screen-rounds N", fit.features.screening_rounds, 1, 100,
                          "Screen again beside what earlier rounds found");
  command_line.needs("--screen");
  command_line.add("--epistasis", fit.features.has_pairs, "Add products of two markers");
  command_line.add("--pairs N|all", arguments.pairs,
                   "How many (default: all up to 50,000, or else the best 2,000)");
  command_line.needs("--epistasis");
  add_seed_option(command_line, fit.seed);
  add_group_options(command_line, arguments.groups, fit.priors.groups, input);
  add_regression_options(command_line, arguments.regression, fit.regression);

  add_curve_options(command_line, arguments.curves, fit.varying);

  command_line.section("Priors");
  command_line.add_number("--prior-heritability X", fit.priors.heritability, 0.001, 0.999,
                          "What the markers are expected to explain");
  command_line.add_number("--prior-qtl X", fit.priors.qtl, 0.01, 1e9,
                          "How many QTL, or groups with one, are expected");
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
}

std::vector<FitOptions> choose_fits(std::span<const std::string> names,
                                    const CommandLine& command_line,
                                    const ModelArguments& arguments, const InputOptions& input,
                                    const Dataset& data, Index threads) {
  std::vector<FitOptions> fits;
  std::vector<Setting> settings;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1)
      throw InputError("--model names {} twice; name it once", in_quotes(name));
    FitOptions& fit = fits.emplace_back(choose_fit(name, arguments, input));
    fit.threads = threads;
    read_feature_options(arguments, fit.features);
    read_curve_options(arguments.curves, data, fit);
    refuse_beside_time(command_line, input,
                       {"--joint", "--groups", "--screen", "--epistasis", "--random", "--kinship",
                        "--no-standardize", "--prior-heritability"});
    read_group_options(command_line, arguments.groups, input, data, fit);
    if (fit.model == nullptr) continue;
    for (Setting setting :
         fit.has_visits && !fit.model->has_curves ? mixed_chain_settings : fit.model->settings) {
      settings.push_back(setting);
      setting.name.insert(0, pair_prefix);
      if (fit.features.has_pairs) settings.push_back(setting);
    }
    add_likelihood_settings(fit, data.records(), settings);
  }
  refuse_unused_options(command_line, fits);
  refuse_unused_curve_options(command_line, fits);
  refuse_unused_group_options(command_line, data, fits);
  if (settings.empty() && arguments.method == "vb") {
    throw InputError("--method vb does not apply to {}; it is for --model {}", names[0],
                     fmt::join(variational_names(), ", "));
  }
  if (settings.empty()) settings.push_back(GaussianLikelihood::setting());
  const Predictors& predictors = data.records().predictors(0);
  for (const Variable& factor : std::span(predictors.variables).subspan(predictors.covariates)) {
    settings.push_back(RandomEffects::setting(factor.name));
  }
  for (FitOptions& fit : fits)
    read_prior_settings(arguments.priors, arguments.fixed, settings, fit.priors);
  return fits;
}

void log_choices(std::span<const FitOptions> fits, const Dataset& data, Log& log) {
  const Records& records = data.records();
  const double seconds =
      search_seconds(data.map_order().file_indices.size(), records.individuals().size());
  if (fits[0].features.has_pairs && !fits[0].features.screened && seconds > 20) {
    log.line(
        "The search for pairs takes up to {} of one core, in every fit and fold; --screen shortens "
        "it",
        duration_text(seconds));
  }
  for (const FitOptions& fit : fits) log_curve_choices(fit, log);
  std::vector<double> scales;
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    for (const FitOptions& fit :
         fits.first(records.is_binary(trait) && !fits[0].has_studies ? fits.size() : 0)) {
      log.line("{}: fitted by {} {}", records.traits()[trait].name, fit.name(),
               fit.can_be_logistic()
                   ? "on the logistic scale; --family gaussian gives the linear one"
                   : "on a linear scale, where measures of uncertainty are approximate");
      if (fit.model == &models().front() && fit.method == Method::gibbs && !fit.samples_rows())
        log.line("  it is logistic without --random, --epistasis, --kinship and --init vb");
    }
    if (fits[0].joint_traits > 1 && fits[0].model == nullptr && !fits[0].has_studies &&
        !fits[0].regression.scales_traits)
      scales.push_back(records.trait(trait).response.scale);
  }
  if (scales.empty() || std::ranges::max(scales) < 2 * std::ranges::min(scales)) return;
  log.line(
      "The traits' standard deviations run from {:.3g} to {:.3g}. As in glmnet, the wider ones "
      "count more; "
      "--scale-traits weighs them alike.",
      std::ranges::min(scales), std::ranges::max(scales));
}

std::map<std::string, std::string> settings_of(const ModelArguments& arguments,
                                               const InputOptions& input, const Dataset& data) {
  const FitOptions& fit = arguments.fit;
  auto settings = settings_of(input, fit.features.least_frequency, data);
  add_settings(arguments.regression, fit.regression, settings);
  add_settings(arguments.curves, fit.varying, settings);
  add_settings(arguments.groups, fit.priors.groups, settings);
  settings.insert(
      {{"method", arguments.method},
       {"sampler", arguments.sampler},
       {"init", arguments.init},
       {"chains", std::to_string(fit.chains)},
       {"iterations", arguments.iterations ? std::to_string(*arguments.iterations) : "automatic"},
       {"prior-heritability", fmt::format("{}", fit.priors.heritability)},
       {"prior-qtl", fmt::format("{}", fit.priors.qtl)},
       {"prior", listed(arguments.priors)},
       {"fix", listed(arguments.fixed)},
       {"random", listed(input.random)},
       {"leave-out", input.leave_out},
       {"joint", fmt::format("{}", input.joint)},
       {"groups", input.groups.empty() || input.groups == "chr" ? input.groups : "file"},
       {"screen", arguments.screen},
       {"screen-rounds", std::to_string(fit.features.screening_rounds)},
       {"epistasis", fmt::format("{}", fit.features.has_pairs)},
       {"pairs", arguments.pairs}});
  return settings;
}

}  // namespace winnow
