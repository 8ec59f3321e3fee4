#include "engine/likelihoods/gaussian.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/likelihoods/stretch.hpp"

namespace winnow {

InverseGammaPrior GaussianLikelihood::prior(const PriorOptions& options, const Design& design,
                                            const Response& response) {
  return options.inverse_gamma(setting().name, 0.01, 0.01,
                               response.scale * response.scale / design.covariates().unit_weight());
}

std::vector<std::string> GaussianLikelihood::parameter_names() {
  return {"heritability", "genetic_variance", "residual_variance", "intercept"};
}

std::array<double, 3> GaussianLikelihood::variance_parameters(const Design& design,
                                                              const Response& response,
                                                              double genetic, double random,
                                                              double residual) {
  const double unit = response.scale * response.scale;
  return {genetic / (genetic + random + residual / design.covariates().median_weight()),
          genetic * unit, residual * unit / design.covariates().unit_weight()};
}

GaussianLikelihood::GaussianLikelihood(const Design& design, const Trait& trait,
                                       const PriorOptions& options)
    : design_(design),
      response_(trait.response),
      target_(design.residual_of(response_.values)),
      residual_(target_),
      variance_{prior(options, design, response_)} {
  variance_.value = variance_.prior.fixed.value_or(1);
  for (const RandomFactor& factor : trait.random_factors)
    random_.emplace_back(design, factor, options);
}

const Residual& GaussianLikelihood::genetic_values() {
  genetic_.set_difference(target_, residual_);
  return genetic_;
}

std::vector<double> GaussianLikelihood::random_effects() const {
  std::vector<double> all;
  for (const RandomEffects& factor : random_) {
    all.append_range(factor.effects());
  }
  return all;
}

Evidence GaussianLikelihood::own_evidence() const {
  Evidence evidence{static_cast<double>(design_.covariates().degrees_of_freedom()),
                    std::max(0.0, design_.dot(residual_, residual_))};
  for (const RandomEffects& factor : random_) evidence = evidence + factor.evidence();
  return evidence;
}

void GaussianLikelihood::draw(const Evidence& of_effects, Rng& rng) {
  for (RandomEffects& factor : random_) target_.add(-1, factor.draw(residual_, variance(), rng));
  variance_.draw(own_evidence() + of_effects, rng);
}

double GaussianLikelihood::exchange(Variance& scale, const Evidence& of_others, Rng& rng) {
  // With the product of scale and variance held, the effects say nothing about either.
  const double proposal = variance_.prior.redraw(variance(), own_evidence() + of_others, rng);
  if (!scale.try_factor(variance() / proposal, 1, rng)) return 1;
  return proposal / std::exchange(variance_.value, proposal);
}

void GaussianLikelihood::stretch(Variance& scale, std::span<Effect> effects, const Residual& fitted,
                                 Rng& rng) {
  if (effects.empty()) return;
  const double factor = draw_stretch(design_, fitted, residual_, variance(), scale, rng);
  for (Effect& effect : effects) effect.value *= factor;
  residual_.add(1 - factor, fitted);
}

void GaussianLikelihood::record(double explained, Rng& rng, std::vector<double>& draw) {
  const double genetic =
      std::max(0.0, explained) / static_cast<double>(design_.covariates().degrees_of_freedom());
  double random = 0;
  for (const RandomEffects& factor : random_) random += factor.ratio() * variance();
  std::ranges::copy(variance_parameters(design_, response_, genetic, random, variance()),
                    std::back_inserter(draw));

  const std::vector<double> coefficients =
      response_.coefficients(design_.covariates(), residual_.coordinates,
                             [&] { return std::sqrt(variance()) * rng.normal(); });
  draw.append_range(coefficients);
  for (const RandomEffects& factor : random_) {
    draw[draw.size() - coefficients.size()] -= response_.scale * factor.centred_away();
  }
  for (const RandomEffects& factor : random_)
    draw.push_back(factor.ratio() * variance() * response_.scale * response_.scale);
}

void GaussianLikelihood::save(Snapshot& snapshot) const {
  save_residual("residual", residual_, snapshot);
  save_residual("target", target_, snapshot);
  snapshot["residual_variance"] = {variance()};
  for (Index index = 0; index < random_.size(); ++index) {
    nest(fmt::format("random{}_", index), random_[index].save(), snapshot);
  }
}

void GaussianLikelihood::load(const Snapshot& snapshot) {
  residual_ = load_residual("residual", snapshot);
  target_ = load_residual("target", snapshot);
  variance_.value = snapshot.at("residual_variance").at(0);
  for (Index index = 0; index < random_.size(); ++index) {
    random_[index].load(nested(fmt::format("random{}_", index), snapshot));
  }
}

}  // namespace winnow
