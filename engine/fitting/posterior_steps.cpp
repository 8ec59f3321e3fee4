#include "engine/fitting/posterior_steps.hpp"

#include "engine/likelihoods/gaussian.hpp"
#include "engine/summaries/fdr.hpp"

namespace winnow {

Posterior outline_posterior(const Trait& trait, const Model& model, Partition regions) {
  using Role = Parameter::Role;
  Posterior outline;
  const auto add = [&](const std::vector<std::string>& names, Role role) {
    for (const std::string& name : names) outline.parameters.push_back({name, role});
  };
  add(model.parameter_names, Role::prior);
  add(GaussianLikelihood::parameter_names(), Role::likelihood);
  add(trait.covariates.names(), Role::covariate);
  for (const RandomFactor& factor : trait.random_factors) add({factor.name}, Role::random);
  outline.terms = trait.terms;
  outline.regions.markers = std::move(regions);
  return outline;
}

void fill_from_approximation(Snapshot findings, Posterior& outline) {
  outline.markers.effect = std::move(findings.at("effects"));
  outline.markers.pip = std::move(findings["inclusions"]);
  outline.regions.pip = std::move(findings["region_pips"]);
  outline.lower_bounds = std::move(findings.at("bounds"));
  outline.kept_sweeps = outline.lower_bounds.size();
  outline.convergence.passed = findings.at("converged").at(0) != 0;
  for (Index at = 0; at < outline.parameters.size(); ++at) {
    outline.parameters[at].summary.mean = findings.at("estimates").at(at);
  }
  outline.parameters.push_back({"lower_bound"});
  outline.parameters.back().summary.mean = outline.lower_bounds.back();
}

void complete_posterior(const Trait& trait, const FitOptions& options, Snapshot products,
                        Posterior& posterior) {
  posterior.markers.mean_value = std::move(products.at("means"));
  posterior.markers.log10_bf_alone = std::move(products["log10_bf_alone"]);
  posterior.genetic_values = std::move(products.at("genetic_values"));
  posterior.to_trait_units(products.at("scales"), trait.response.scale);
  posterior.regions.q_value = bayesian_q_values(posterior.regions.pip);
  if (options.model->inclusion != nullptr) {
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
