#include "engine/groups/missing_responses.hpp"

#include "engine/data/among.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// Each individual's errors: the residuals, less a draw of the intercept and the covariates'
/// effects.
std::vector<std::vector<double>> draw_errors(const Design& design, const Covariance& covariance,
                                             std::span<const Residual> residuals,
                                             RandomPool& random) {
  const CovariateBasis& basis = design.covariates();
  std::vector<std::vector<double>> errors;
  for (const Residual& residual : residuals) {
    basis.project_out(
        errors.emplace_back(among(residual.unprojected.values, design.rows().rows())));
  }
  std::vector<double> noise(residuals.size());
  for (Index column = 0; column < basis.columns(); ++column) {
    covariance.draw_row(random, noise);
    for (Index k = 0; k < errors.size(); ++k)
      kernels::add_scaled(-noise[k], basis.direction(column).data(), errors[k]);
  }
  return errors;
}

}  // namespace

void draw_missing_responses(const Design& design, std::span<const Trait> traits,
                            const Covariance& covariance, std::span<Response> responses,
                            std::span<Residual> residuals, RandomPool& random) {
  const CovariateBasis& basis = design.covariates();
  std::vector<std::vector<double>> errors = draw_errors(design, covariance, residuals, random);
  for (Index k = 0; k < traits.size(); ++k) {
    if (traits[k].missing.empty()) continue;
    std::vector<double> changes(design.rows().size());
    const double precision = covariance.inverse(k, k);
    for (const Index individual : traits[k].missing) {
      double pull = 0;
      for (Index other = 0; other < traits.size(); ++other)
        pull += covariance.inverse(k, other) * errors[other][individual];
      const double weight = basis.weights().empty() ? 1 : basis.weights()[individual];
      changes[individual] = random.normal() / std::sqrt(precision * weight) - pull / precision;
      errors[k][individual] += changes[individual];
    }
    kernels::add_scaled(1, basis.project_out(changes).data(), responses[k].coordinates);
    kernels::add_scaled(1, changes.data(), responses[k].values);
    residuals[k].add(1, design.residual_of(changes));
  }
}

}  // namespace winnow
