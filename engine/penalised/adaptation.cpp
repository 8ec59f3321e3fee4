#include "engine/penalised/adaptation.hpp"

#include "engine/penalised/solver.hpp"

namespace winnow {

Adaptation::Adaptation(Regressors& regressors, Loss& loss, double lambda, bool tracks_entries,
                       std::optional<double> given_divisor)
    : weights(regressors.size(), NAN) {
  PenalisedSolver lasso(regressors, loss, {.rows = 1}, {});
  if (tracks_entries) lasso.track_entries();
  lasso.solve(lambda / loss.unit(), 1);
  lasso.polish();
  entry_lambdas = lasso.entry_lambdas();

  std::vector<Effect> sizes = lasso.effects(0);
  for (Effect& size : sizes) {
    size.value = std::abs(size.value) * loss.unit();
    divisor += 1 / size.value / static_cast<double>(sizes.size());
  }
  divisor = given_divisor.value_or(divisor);
  // A penalty of w on a column is one of 1 on the column divided by w.
  std::vector<double> factors(regressors.size());
  for (const auto& [column, size] : sizes) weights[column] = 1 / (factors[column] = divisor * size);
  regressors.stretch(factors);
}

}  // namespace winnow
