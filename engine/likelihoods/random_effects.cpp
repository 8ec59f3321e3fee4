#include "engine/likelihoods/random_effects.hpp"

#include <cmath>
#include <numeric>

#include "engine/likelihoods/stretch.hpp"
#include "kernels/dense.hpp"

namespace winnow {

template <class Value>
std::vector<double> RandomEffects::level_sums(Value value) const {
  std::vector<double> sums(effects_.size());
  for (Index at = 0; at < level_of_.size(); ++at) sums[level_of_[at]] += value(at);
  return sums;
}

RandomEffects::RandomEffects(const Design& design, const RandomFactor& factor,
                             const PriorOptions& options)
    : design_(design),
      level_of_(factor.level_of),
      effects_(factor.levels),
      shares_(factor.levels),
      loadings_(factor.levels * design.covariates().size()),
      ratio_{options.inverse_gamma(setting(factor.name).name, 0.5, 0.01)} {
  ratio_.value = ratio_.prior.fixed.value_or(0.25);
  const CovariateBasis& covariates = design.covariates();
  norms_ =
      level_sums([&](Index at) { return design.is_weighted() ? covariates.weights()[at] : 1; });
  for (Index level = 0; level < factor.levels && !design.is_weighted(); ++level) {
    shares_[level] = norms_[level] / static_cast<double>(level_of_.size());
    norms_[level] *= 1 - shares_[level];
  }
  for (Index index = 0; index < covariates.size(); ++index) {
    const std::vector<double> functional = covariates.functional(index);
    const std::vector<double> sums = level_sums([&](Index at) { return functional[at]; });
    for (Index level = 0; level < factor.levels; ++level) {
      loadings_[level * covariates.size() + index] = sums[level];
      norms_[level] = std::max(0.0, norms_[level] - sums[level] * sums[level]);
    }
  }
}

double RandomEffects::centred_away() const { return kernels::dot(effects_, shares_.data()); }

Evidence RandomEffects::evidence() const {
  return {static_cast<double>(effects_.size()), kernels::dot(effects_, effects_.data()) / ratio()};
}

Residual RandomEffects::fitted(std::span<const double> effects) const {
  const double mean = kernels::dot(effects, shares_.data());
  std::vector<double> values(level_of_.size());
  for (Index at = 0; at < values.size(); ++at) values[at] = effects[level_of_[at]] - mean;
  Residual fit = design_.residual_of(values);
  for (Index level = 0; level < effects.size(); ++level) {
    for (Index index = 0; index < fit.coordinates.size(); ++index) {
      fit.coordinates[index] += effects[level] * loadings(level)[index];
    }
  }
  return fit;
}

Residual RandomEffects::draw(Residual& residual, double residual_variance, Rng& rng) {
  const std::span weights = design_.covariates().weights();
  const std::vector<double> sums = level_sums([&, rows = design_.rows().rows()](Index at) {
    return residual.unprojected.values[rows[at]] * (weights.empty() ? 1 : weights[at]);
  });
  // Levels are disjoint, so one's change reaches another only through the projection.
  std::vector<double> coordinates = residual.coordinates;
  double total = 0;
  std::vector<double> changes(effects_.size());
  for (Index level = 0; level < effects_.size(); ++level) {
    const double fit =
        sums[level] - shares_[level] * total + norms_[level] * effects_[level] -
        std::inner_product(coordinates.begin(), coordinates.end(), loadings(level), 0.0);
    const double spread = 1 / (norms_[level] + 1 / ratio());
    changes[level] =
        fit * spread + std::sqrt(residual_variance * spread) * rng.normal() - effects_[level];
    effects_[level] += changes[level];
    total -= changes[level] * shares_[level] * static_cast<double>(level_of_.size());
    for (Index index = 0; index < coordinates.size(); ++index) {
      coordinates[index] -= changes[level] * loadings(level)[index];
    }
  }
  Residual change = fitted(changes);
  residual.add(-1, change);

  const double squares = kernels::dot(effects_, effects_.data());
  ratio_.draw({static_cast<double>(effects_.size()), squares / residual_variance}, rng);
  const Residual whole = fitted(effects_);
  const double factor = draw_stretch(design_, whole, residual, residual_variance, ratio_, rng);
  for (double& effect : effects_) effect *= factor;
  residual.add(1 - factor, whole);
  change.add(factor - 1, whole);
  return change;
}

void RandomEffects::load(const Snapshot& snapshot) {
  effects_ = snapshot.at("effects");
  ratio_.value = snapshot.at("ratio").at(0);
}

}  // namespace winnow
