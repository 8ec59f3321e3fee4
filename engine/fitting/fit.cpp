#include "engine/fitting/fit.hpp"

namespace winnow {

Index FitOptions::jobs_per_trait() const {
  if (method != Method::regression) return method == Method::variational ? 1 : chains;
  const bool is_tuned = regression.is_tuned() || regression.model->is_adaptive;
  return is_tuned && regression.uses_folds() ? regression.folds : 1;
}

Index FitOptions::useful_parts(Index individuals) const {
  const bool skips = model != nullptr && model->is_sparse && sampler == Sampler::informed &&
                     method != Method::variational;
  return std::max<Index>(1, individuals / (skips ? 12'000 : 3'000));
}

ConvergenceLimits FitOptions::limits() const {
  if (is_for_prediction) return ConvergenceLimits::for_prediction();
  return {.judge_the_prior = model == nullptr || !model->has_loose_parameters};
}

void fit_traits(const FitContext& context) {
  const auto fit = context.options.method == Method::regression ? fit_along_paths : fit_with_priors;
  fit(context);
}

}  // namespace winnow
