#include "engine/likelihoods/gaussian.hpp"

#include <cmath>

#include "engine/error.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

double squares(std::span<const double> values) { return kernels::dot(values, values.data()); }

}  // namespace

Response Response::standardise(std::vector<double> trait, const CovariateBasis& covariates) {
  const auto [least, most] = std::ranges::minmax(trait);
  if (least == most) {
    throw InputError("the values are constant (all {}); choose another --trait", least);
  }
  Response response{.values = std::move(trait), .coordinates = {}};
  response.coordinates = covariates.project_out(response.values);
  const auto freedom = static_cast<double>(covariates.degrees_of_freedom());
  response.scale = std::sqrt(squares(response.values) / freedom);
  if (response.scale <= 1e-9 * (most - least)) {
    throw InputError("the covariates determine the values exactly; leave them out of --covar-name");
  }
  for (double& value : response.values) value /= response.scale;
  for (double& value : response.coordinates) value /= response.scale;
  return response;
}

GaussianLikelihood::GaussianLikelihood(const Design& design, const Response& response,
                                       InverseGammaPrior prior)
    : covariates_(design.covariates()),
      prior_(prior),
      trait_(design.rows().spread(response.values)),
      trait_coordinates_(response.coordinates),
      trait_squares_(squares(response.values)),
      scale_(response.scale),
      residual_{trait_, std::vector<double>(covariates_.size())} {}

double GaussianLikelihood::residual_squares() const {
  return std::max(0.0, squares(residual_.unprojected.values) - squares(residual_.coordinates));
}

void GaussianLikelihood::draw_variance(const EffectEvidence& effects, Rng& rng) {
  const auto count = static_cast<double>(covariates_.degrees_of_freedom() + effects.count);
  variance_ = rng.inverse_gamma(prior_.shape + count / 2,
                                prior_.scale + (residual_squares() + effects.weighted_squares) / 2);
}

std::vector<std::string> GaussianLikelihood::parameter_names() {
  return {"heritability", "genetic_variance", "residual_variance", "intercept"};
}

void GaussianLikelihood::record(bool any_effects, Rng& rng, std::vector<double>& draw) const {
  // X b = y - r, and y'r = y'u because y is orthogonal to the covariates.
  const double cross = kernels::dot(trait_.values, residual_.unprojected.values.data());
  // Without effects, only rounding would be left, and diagnostics on ranks would magnify it.
  const double explained = any_effects ? trait_squares_ - 2 * cross + residual_squares() : 0;
  const double genetic =
      std::max(0.0, explained) / static_cast<double>(covariates_.degrees_of_freedom());
  draw.insert(draw.end(), {genetic / (genetic + variance_), genetic * scale_ * scale_,
                           variance_ * scale_ * scale_});

  for (Index index = 0; index < trait_coordinates_.size(); ++index) {
    const double from_markers = index == 0 ? 0 : residual_.coordinates[index - 1];
    const double noise = std::sqrt(variance_) * rng.normal();
    draw.push_back(scale_ * (trait_coordinates_[index] + from_markers + noise));
  }
  covariates_.to_coefficients(std::span(draw).last(trait_coordinates_.size()));
}

void GaussianLikelihood::save(Snapshot& snapshot) const {
  const auto& values = residual_.unprojected.values;
  snapshot["residual"].assign(values.begin(), values.end());
  snapshot["residual_coordinates"] = residual_.coordinates;
  snapshot["residual_variance"] = {variance_};
}

void GaussianLikelihood::load(const Snapshot& snapshot) {
  const auto& values = snapshot.at("residual");
  residual_.unprojected.values.assign(values.begin(), values.end());
  residual_.unprojected.largest = kernels::largest_magnitude(values);
  residual_.coordinates = snapshot.at("residual_coordinates");
  variance_ = snapshot.at("residual_variance").at(0);
}

}  // namespace winnow
