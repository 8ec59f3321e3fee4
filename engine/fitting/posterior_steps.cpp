#include "engine/fitting/posterior_steps.hpp"

#include "engine/fitting/curve_steps.hpp"
#include "engine/groups/group_likelihood.hpp"
#include "engine/likelihoods/gaussian.hpp"
#include "engine/summaries/fdr.hpp"
#include "engine/summaries/p_values.hpp"

namespace winnow {

namespace {

using Role = Parameter::Role;

/// Leaves the estimates of the markers at their places among all, and moves those of pairs out.
void spread_estimates(Snapshot& products, Posterior& posterior) {
  const std::vector<double>& kept = products["kept"];
  const Index markers = products.at("scales").size();
  const Index columns = kept.empty() ? markers : kept.size();
  const double no_sd = posterior.is_bayesian() ? 0 : NAN;
  for (const auto& [field, screened_out] : {std::pair{&MarkerPosterior::effect, 0.0},
                                            {&MarkerPosterior::sd, no_sd},
                                            {&MarkerPosterior::pip, 0.0},
                                            {&MarkerPosterior::median, 0.0},
                                            {&MarkerPosterior::lower, 0.0},
                                            {&MarkerPosterior::upper, 0.0},
                                            {&MarkerPosterior::positive, 0.0},
                                            {&MarkerPosterior::negative, 0.0},
                                            {&MarkerPosterior::statistic, 0.0},
                                            {&MarkerPosterior::penalty_weight, NAN}}) {
    std::vector<double>& values = posterior.markers.*field;
    if (values.empty()) continue;
    (posterior.pairs.estimates.*field)
        .assign(values.data() + columns, values.data() + values.size());
    values.resize(columns);
    if (kept.empty()) continue;
    std::vector<double> all(markers, screened_out);
    for (Index at = 0; at < columns; ++at) all[static_cast<Index>(kept[at])] = values[at];
    values = std::move(all);
  }
  for (Index& marker : posterior.best_model.members)
    marker = kept.empty() ? marker : static_cast<Index>(kept[marker]);
  for (PathPoint& point : posterior.path.points) {
    for (double* moved : {&point.added, &point.removed}) {
      if (std::isnan(*moved) || kept.empty()) continue;
      const auto column = static_cast<Index>(*moved);
      *moved = column < columns ? kept[column] : static_cast<double>(markers + column - columns);
    }
  }
}

std::vector<double> sampled_statistics(const MarkerPosterior& markers) {
  if (!markers.pip.empty()) return markers.pip;
  std::vector<double> sizes(markers.effect.size());
  std::ranges::transform(markers.effect, markers.sd, sizes.begin(),
                         [](double mean, double sd) { return sd > 0 ? std::abs(mean) / sd : 0; });
  return sizes;
}

/// Where every marker has an effect, all of them grow with the fitted heritability, so that one
/// real QTL would carry the others past any permutation. They count only beside each other.
void divide_by_median(std::vector<double>& statistics) {
  std::vector<double> positive;
  std::ranges::copy_if(statistics, std::back_inserter(positive),
                       [](double one) { return one > 0; });
  if (positive.empty()) return;
  const auto middle = positive.begin() + std::ssize(positive) / 2;
  std::ranges::nth_element(positive, middle);
  for (double& one : statistics) one /= *middle;
}

void spread_regions(Snapshot& products, RegionPosterior& regions) {
  const std::vector<double>& starts = products["region_starts"];
  if (starts.empty() || regions.pip.empty()) return;
  RegionPosterior all{
      Partition({starts.begin(), starts.end()}), std::vector<double>(starts.size() - 1), {}};
  for (Index region = 0; region < regions.pip.size(); ++region) {
    const auto marker = static_cast<Index>(products.at("kept")[regions.markers[region].first]);
    all.pip[all.markers.part_of(marker)] = regions.pip[region];
  }
  regions = std::move(all);
}

void complete_pairs(Snapshot& products, double trait_scale, PairPosterior& pairs) {
  for (const double first : products["firsts"]) {
    pairs.markers.push_back({static_cast<Index>(first),
                             static_cast<Index>(products.at("seconds")[pairs.markers.size()])});
  }
  pairs.linkage = std::move(products["linkages"]);
  pairs.estimates.size = pairs.estimates.effect;
  pairs.estimates.mean_value = std::move(products["pair_means"]);
  pairs.estimates.to_trait_units(products["pair_scales"], trait_scale);
}

Index records_in_common(const Trait& first, const Trait& second) {
  std::vector<Index> either;
  std::ranges::set_union(first.missing, second.missing, std::back_inserter(either));
  return first.rows.size() - either.size();
}

/// A joint fit's degrees of freedom are shared evenly among its traits.
void add_parameters(const Snapshot& findings, double deviance, Index traits, Posterior& posterior) {
  const auto add = [&](const char* name, Role role, double value) {
    if (std::isnan(value)) return;
    posterior.parameters.push_back({name, role});
    posterior.parameters.back().summary.mean = value;
  };
  const PathPoint& fit = posterior.path.fit();
  const std::span effects(posterior.markers.effect);
  const Index pairs = findings.contains("firsts") ? findings.at("firsts").size() : 0;
  const auto with_effects = static_cast<double>(list_effects(effects.last(pairs)).size());
  add("lambda", Role::prior, fit.lambda);
  add("n_included", Role::prior, fit.with_effects - with_effects);
  add("pair_n_included", Role::prior, pairs > 0 ? with_effects : NAN);
  add("df", Role::prior, fit.size.df);
  add("objective", Role::prior, fit.objective);
  add("kkt_violation", Role::prior,
      findings.contains("violation") ? findings.at("violation")[0] : NAN);
  add("deviance", Role::likelihood, deviance);
  if (fit.size.is_likelihood || fit.size.df >= fit.size.observations) return;
  add("residual_variance", Role::likelihood,
      deviance * static_cast<double>(traits) / (fit.size.observations - fit.size.df));
}

}  // namespace

Posterior outline_posterior(std::span<const Trait> traits, Index response,
                            const FitOptions& options, Partition regions) {
  const Trait& trait = traits[response];
  Posterior outline;
  outline.regions.markers = std::move(regions);
  if (options.has_visits) {
    outline.parameters = mixed_chain_parameters(trait);
    return outline;
  }
  outline.is_logistic = options.is_logistic(trait);
  const auto add = [&](const std::vector<std::string>& names, Role role) {
    for (const std::string& name : names) outline.parameters.push_back({name, role});
  };
  for (Index part = 0; part < (options.features.has_pairs ? 2UZ : 1UZ); ++part) {
    for (const std::string& name : options.model->parameter_names)
      add({prefix_of(part) + name}, Role::prior);
  }
  add(outline.is_logistic ? logistic_parameter_names : GaussianLikelihood::parameter_names(),
      Role::likelihood);
  add(trait.covariates.names(), Role::covariate);
  for (const RandomFactor& factor : trait.random_factors) add({factor.name}, Role::random);
  const auto correlations =
      outline.is_logistic ? std::vector{Role::effect_correlation}
                          : std::vector{Role::residual_correlation, Role::genetic_correlation};
  for (const Role role : correlations) {
    for (const Trait& other : traits.first(traits.size() > 1 ? traits.size() : 0)) {
      add({other.name}, role);
      outline.parameters.back().is_unknown =
          role == Role::residual_correlation && records_in_common(trait, other) < 3;
    }
  }
  outline.selects_groups = options.selects_groups();
  outline.terms = trait.terms;
  return outline;
}

void fill_from_approximation(Snapshot findings, Posterior& outline) {
  outline.markers.effect = std::move(findings.at("effects"));
  outline.markers.pip = std::move(findings["inclusions"]);
  outline.regions.pip = std::move(findings["region_pips"]);
  outline.group_pips = std::move(findings["group_pips"]);
  outline.markers.statistic = std::move(findings.at("statistics"));
  outline.lower_bounds = std::move(findings.at("bounds"));
  outline.kept_sweeps = outline.lower_bounds.size();
  outline.convergence.passed = findings.at("converged").at(0) != 0;
  for (Index at = 0; at < outline.parameters.size(); ++at) {
    outline.parameters[at].summary.mean = findings.at("estimates").at(at);
  }
  outline.parameters.push_back({"lower_bound"});
  outline.parameters.back().summary.mean = outline.lower_bounds.back();
}

Posterior posterior_of_path(const Snapshot& findings, Index response, const PathTask& task,
                            const FitOptions& options) {
  const Trait& trait = task.traits[response];
  const auto found = [&](const std::string& name) {
    return findings.contains(name) ? findings.at(name) : std::vector<double>{};
  };
  Posterior posterior;
  TunedPath& path = posterior.path;
  path.points = PathPoint::unflatten(findings.at("path"));
  posterior.is_logistic = task.is_logistic;
  path.chosen = static_cast<Index>(findings.at("chosen")[0]);
  if (task.options.is_tuned()) {
    path.tuning = task.curve.means.empty() ? static_cast<Tuning>(findings.at("criterion")[0])
                                           : task.options.tuning.value_or(Tuning::cv);
  }
  for (Index at = 0; at < std::min(path.points.size(), task.curve.means.size()); ++at) {
    path.points[at].cv = task.curve.means[at];
    path.points[at].cv_error = task.curve.standard_errors[at];
  }
  const std::string prefix = std::to_string(response) + '_';
  posterior.markers.effect = found(prefix + "effects");
  const std::vector<double> tracks = found(prefix + "tracks");
  for (std::span rest(tracks); !rest.empty(); rest = rest.subspan(3))
    path.tracks.push_back({static_cast<Index>(rest[0]), static_cast<Index>(rest[1]), rest[2]});
  posterior.markers.sd = found("sds");
  posterior.markers.statistic = found("statistics");
  posterior.markers.penalty_weight = found("penalty_weights");
  posterior.convergence.passed = findings.at("converged")[0] != 0;
  posterior.terms = trait.terms;

  add_parameters(findings, findings.at(prefix + "deviance")[0], task.traits.size(), posterior);
  const std::vector<double> sds = found("coefficient_sds");
  path.has_tests = !sds.empty();
  for (Index at = 0; const double effect : findings.at(prefix + "coefficients")) {
    Parameter parameter = at == 0 ? Parameter{"intercept"}
                                  : Parameter{trait.covariates.names()[at - 1], Role::covariate};
    parameter.summary.mean = effect;
    if (path.has_tests) {
      const double reach =
          sds[at] * t_for_95_percent(path.fit().size.observations - path.fit().size.df);
      parameter.summary = {effect, sds[at], effect - reach, effect + reach, NAN, NAN};
    }
    posterior.parameters.push_back(std::move(parameter));
    ++at;
  }
  Snapshot products{{"genetic_values", found(prefix + "genetic_values")}};
  for (const char* name :
       {"kept", "means", "scales", "firsts", "seconds", "linkages", "pair_means", "pair_scales"}) {
    products[name] = found(name);
  }
  complete_posterior(trait, options, std::move(products), posterior);
  return posterior;
}

void complete_posterior(const Trait& trait, const FitOptions& options, Snapshot products,
                        Posterior& posterior) {
  posterior.responses = options.joint_traits;
  posterior.is_study = options.has_studies;
  if (!options.needs_statistics()) {
    posterior.markers.statistic = {};
  } else if (posterior.is_sampled()) {
    posterior.markers.statistic = sampled_statistics(posterior.markers);
  }
  if (!posterior.group_pips.empty())
    posterior.group_pips.resize(std::ranges::max(options.features.group_of) + 1);
  spread_estimates(products, posterior);
  const auto from_columns_to_markers = [&, &kept = products.at("kept")](auto& list) {
    std::erase_if(list, [&](const auto& one) {
      return one.marker >= (kept.empty() ? products.at("means") : kept).size();
    });
    for (auto& one : list)
      one.marker = kept.empty() ? one.marker : static_cast<Index>(kept[one.marker]);
  };
  from_columns_to_markers(posterior.chain_pips);
  from_columns_to_markers(posterior.path.tracks);
  if (options.is_dense()) {
    divide_by_median(posterior.markers.statistic);
    divide_by_median(posterior.pairs.estimates.statistic);
  }
  spread_regions(products, posterior.regions);
  posterior.kept_by_screening = products.at("kept").size();
  if (!posterior.is_bayesian()) posterior.markers.size = posterior.markers.effect;
  complete_pairs(products, trait.response.scale, posterior.pairs);
  posterior.markers.mean_value = std::move(products.at("means"));
  posterior.markers.log10_bf_alone = std::move(products["log10_bf_alone"]);
  posterior.genetic_values = std::move(products["genetic_values"]);
  posterior.markers.to_trait_units(products.at("scales"), trait.response.scale);
  posterior.to_trait_units(trait.response.scale);
  posterior.regions.q_value = bayesian_q_values(posterior.regions.pip);
  if (options.has_regions()) {
    const InclusionPriors priors =
        options.model->inclusion(options.priors, posterior.markers.usable);
    posterior.marker_prior = priors.marker;
    posterior.region_prior = priors.qtl.value_or(priors.marker);
  }
  auto covariate =
      std::ranges::find(posterior.parameters, Parameter::Role::covariate, &Parameter::role);
  for (Term& term : posterior.terms) {
    if (term.kind != Term::Kind::numeric && term.kind != Term::Kind::fixed) continue;
    term.effect = covariate->summary.mean;
    term.sd = covariate++->summary.sd;
  }
}

}  // namespace winnow
