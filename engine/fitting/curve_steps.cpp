#include "engine/fitting/curve_steps.hpp"

#include "engine/fitting/posterior_steps.hpp"

namespace winnow {
namespace {

std::vector<double> piece(const std::vector<double>& all, Index number, Index size) {
  if (all.empty()) return {};
  return {all.data() + number * size, all.data() + (number + 1) * size};
}

CurvePosterior::Part term_of(const Trait& trait, Snapshot& products, const MarkerPosterior& all,
                             Index number, Index terms) {
  const Index markers = products.at("scales").size();
  CurvePosterior::Part term{.name = std::to_string(number + 1), .covariates = trait.terms};
  for (const auto field : {&MarkerPosterior::effect, &MarkerPosterior::sd, &MarkerPosterior::pip})
    term.markers.*field = piece(all.*field, number + 1, markers);
  term.markers.mean_value = products.at("means");
  term.markers.to_trait_units(products.at("scales"), trait.response.scale);
  term.genetic_values = piece(products["curve_genetic_values"], number,
                              products["curve_genetic_values"].size() / terms);
  for (double& value : term.genetic_values) value *= trait.response.scale;
  const std::vector<double> effects =
      piece(products.at("curve_covariates"), number, trait.covariates.columns());
  term.intercept = effects[0];
  for (Index next = 1; Term& covariate : term.covariates) {
    covariate.effect = covariate.kind == Term::Kind::reference ? 0 : effects[next++];
    covariate.sd = NAN;
  }
  return term;
}

}  // namespace

std::vector<Parameter> mixed_chain_parameters(const Trait& trait) {
  std::vector<Parameter> parameters;
  parameters.reserve(mixed_chain_names.size());
  for (const std::string& name : mixed_chain_names)
    parameters.push_back({name, Parameter::Role::prior});
  for (const std::string& name : variance_names) parameters.push_back({name});
  for (const char* term : {"level_", "slope_"}) {
    for (const std::string& name : trait.covariates.names())
      parameters.push_back({term + name, Parameter::Role::covariate});
  }
  return parameters;
}

void add_genetic_curves(std::span<const double> effects, Index markers, GeneticValues& values,
                        Snapshot& products) {
  for (effects = effects.subspan(markers); !effects.empty(); effects = effects.subspan(markers)) {
    std::ranges::copy(values.of(list_effects(effects.first(markers))),
                      std::back_inserter(products["curve_genetic_values"]));
  }
}

void complete_curves(const Trait& trait, const FitOptions& options, Snapshot products,
                     Posterior& posterior) {
  CurvePosterior& curves = posterior.curves;
  const std::vector<double>& knots = products.at("curve_knots");
  const std::vector<double>& mean = products.at("curve_mean");
  curves.shape = {{knots, mean.size() + 1 - knots.size()}, mean, {}};
  const Index terms = products.at("curve_terms").size() / curves.shape.mean.size();
  for (Index term = 0; term < terms; ++term) {
    curves.shape.terms.push_back(piece(products.at("curve_terms"), term, curves.shape.mean.size()));
    curves.terms.push_back(term_of(trait, products, posterior.markers, term, terms));
  }
  curves.are_smooth = options.model != nullptr && options.model->has_curves;
  if (!curves.are_smooth) {
    curves.terms[0].name = "level";
    curves.terms[1].name = "slope";
  }
  for (const double marker : products["selected"]) {
    const Index at = curves.tests.size();
    curves.tests.push_back({static_cast<Index>(marker), products.at("walds")[at],
                            products.at("log10_ps")[at],
                            piece(products.at("covariances"), at, terms * terms)});
    for (double& entry : curves.tests[at].covariance)
      entry *= std::pow(products.at("scales")[curves.tests[at].marker] * trait.response.scale, 2);
  }
  for (const auto field : {&MarkerPosterior::effect, &MarkerPosterior::sd, &MarkerPosterior::pip}) {
    posterior.markers.*field = piece(posterior.markers.*field, 0, products.at("scales").size());
  }
  complete_posterior(trait, options, std::move(products), posterior);
}

}  // namespace winnow
