#include "engine/selection/reweighted_lasso.hpp"

#include "engine/error.hpp"
#include "engine/penalised/adaptation.hpp"
#include "engine/penalised/solver.hpp"

namespace winnow {

std::vector<Effect> ReweightedLasso::fit(const Design& markers, const Trait& trait,
                                         std::span<const double> factors, double least_frequency,
                                         Index threads) {
  Trait own = trait;
  own.covariates = trait.covariates.reweighted(factors);
  own.response = Response::standardise(trait.observed, own.covariates);
  const Design design(markers.genotypes(), markers.rows(), own.covariates, least_frequency,
                      threads);
  Regressors regressors(std::array{&design}, threads);
  const std::vector<double> scales = regressors.scales();
  const std::unique_ptr<Loss> loss = gaussian_loss(design, {&own, 1}, false);

  // The basis has scaled the weights to a mean of 1, so the penalty must follow.
  const double unit = own.covariates.unit_weight();
  divisor = Adaptation(regressors, *loss, first_lambda * unit, false, divisor).divisor;
  PenalisedSolver solver(regressors, *loss, {.rows = 1}, {});
  solver.solve(lambda * unit / loss->unit(), 1);
  solver.polish();
  if (!solver.has_converged()) {
    throw InputError("trait '{}': the adaptive lasso does not converge; raise --lambda",
                     trait.name);
  }
  std::vector<Effect> effects = solver.effects(0);
  for (auto& [marker, effect] : effects)
    effect *= regressors.stretch_of(marker) * scales[marker] * loss->unit();
  return effects;
}

}  // namespace winnow
