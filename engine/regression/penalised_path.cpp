#include <algorithm>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "engine/penalised/adaptation.hpp"
#include "engine/penalised/degrees_of_freedom.hpp"
#include "engine/regression/path.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// glmnet standardises under the records' weights, where a Design does so without them.
void standardise(Regressors& regressors, bool standardises) {
  if (standardises && !regressors.design().is_weighted()) return;
  std::vector<double> factors = standardises ? regressors.variances() : regressors.scales();
  for (double& factor : factors)
    factor = factor > 0 ? 1 / (standardises ? std::sqrt(factor) : factor) : 0;
  regressors.stretch(factors);
}

/// Ridge would give pairs a prior variance in proportion to their number. Returns the weights under
/// which all pairs that there could be get a quarter of the markers'.
std::vector<double> restrain_pairs(Regressors& regressors) {
  const Index markers = regressors.design().norms().size();
  const auto of_markers = static_cast<double>(regressors.design().contenders());
  const double weight =
      4 * (static_cast<double>(regressors.contenders()) - of_markers) / of_markers;
  std::vector<double> weights(markers, 1);
  std::vector<double> factors = weights;
  weights.resize(regressors.size(), weight);
  factors.resize(regressors.size(), 1 / std::sqrt(weight));
  regressors.stretch(factors);
  return weights;
}

/// Takes the markers' weights, and returns those of all columns.
std::vector<double> weigh_groups(Regressors& regressors, std::vector<double> weights) {
  weights.resize(regressors.size(), 1);
  std::vector<double> factors = weights;
  for (double& factor : factors) factor = 1 / factor;
  regressors.stretch(factors);
  return weights;
}

/// As in glmnet, ridge's part is divided by the trait's standard deviation.
Penalty penalty_of(const RegressionOptions& options, std::span<const Trait> traits,
                   bool is_logistic) {
  const double alpha = options.lasso_share();
  if (options.model->needs_groups()) return {alpha, 1 - alpha, 0, traits.size()};
  const Response& response = traits[0].response;
  const std::span explained = std::span(response.coordinates).subspan(1);
  const double squares = static_cast<double>(traits[0].covariates.degrees_of_freedom()) +
                         kernels::dot(explained, explained.data());
  const double sd =
      is_logistic ? 1 : std::sqrt(squares / static_cast<double>(response.values.size()));
  return {alpha, 0, (1 - alpha) / sd, traits.size()};
}

class PenalisedPath final : public Path {
 public:
  PenalisedPath(Regressors& regressors, std::span<const Trait> traits,
                const RegressionOptions& options, const PenalisedSetup& setup)
      : regressors_(regressors),
        traits_(traits),
        is_logistic_(setup.is_logistic),
        is_given_(!options.lambdas.empty()),
        is_rough_(setup.is_rough),
        with_statistics_(options.with_statistics && !setup.is_rough),
        is_ridge_(options.is_ridge()),
        lambdas_(setup.lambdas),
        loss_(is_logistic_ ? logistic_loss(regressors.design(), traits)
                           : gaussian_loss(regressors.design(), traits, options.scales_traits)),
        weights_(weigh_columns(options, setup)),
        solver_(regressors, *loss_, penalty_of(options, traits, is_logistic_), setup.group_of),
        null_deviance_(solver_.deviance()),
        contenders_(solver_.groups() + regressors.contenders() - regressors.usable().size()),
        freedom_(regressors, *loss_) {
    if (with_statistics_ && !is_ridge_ && first_entries_.empty()) solver_.track_entries();
    // An adaptive lasso whose first fit is empty has nothing to tune.
    if (setup.lambdas.empty() && regressors.usable().empty())
      setup.lambdas = {setup.first_lambda.value_or(1)};
    if (setup.lambdas.empty()) setup.lambdas = default_lambdas(options);
    if (lambdas_.back() == 0 &&
        regressors.usable().size() >= traits[0].covariates.degrees_of_freedom()) {
      throw InputError(
          "trait '{}': --lambda 0 has no unique fit with {} markers and {} individuals; raise it",
          traits[0].name, regressors.usable().size(), traits[0].rows.size());
    }
  }

  bool advance() override {
    const bool is_saturated = !is_given_ && solver_.deviance() < 1e-3 * null_deviance_;
    if (next_ == lambdas_.size() || is_saturated) return false;
    solver_.solve(lambdas_[next_++] / loss_->unit(), is_rough_ ? 6 : 1);
    if (is_given_ && !is_rough_ && lambdas_.size() > 1) solver_.polish();
    has_converged_ = has_converged_ && solver_.has_converged();
    return true;
  }

  PathPoint point(bool with_exact_df) override {
    const double squared_unit = loss_->unit() * loss_->unit();
    PathPoint point{.size = {.deviance = std::max(solver_.deviance(), 1e-30) * squared_unit,
                             .df = freedom_.of(solver_, with_exact_df),
                             .contenders = static_cast<double>(contenders_),
                             .is_wide = regressors_.is_wide(),
                             .is_likelihood = is_logistic_},
                    .lambda = lambdas_[next_ - 1],
                    .objective = solver_.objective() * squared_unit};
    for (const Trait& trait : traits_) {
      point.size.observations += static_cast<double>(trait.rows.size());
      point.size.df += static_cast<double>(trait.covariates.columns());
    }
    solver_.for_each_active(
        [&](std::span<const Index> /*columns*/, std::span<const double> effects) {
          point.size.selected += 1;
          for (Index at = 0; at < effects.size(); at += traits_.size()) {
            point.with_effects += length(effects.subspan(at, traits_.size())) > 0 ? 1 : 0;
          }
        });
    return point;
  }

  std::vector<Estimate> estimates() override {
    std::vector<Estimate> all(traits_.size());
    for (Index k = 0; k < all.size(); ++k) {
      all[k] = {solver_.effects(k), loss_->coefficients(k), loss_->deviance(k)};
      // Rounding gives a marker next to no effect in a study where it does not vary.
      if (are_studies(traits_))
        std::erase_if(all[k].effects, [](const Effect& one) { return std::abs(one.value) < 1e-7; });
      for (auto& [column, effect] : all[k].effects)
        effect *= regressors_.stretch_of(column) * loss_->unit_of(k);
    }
    return all;
  }

  void mark() override {
    marked_ = next_;
    marked_entries_ = solver_.entries();
  }

  void conclude(Snapshot& findings) override {
    next_ = marked_;
    solver_.restore(lambdas_[next_ - 1] / loss_->unit(), marked_entries_);
    solver_.polish();
    // Where no maximum exists, the gradient still vanishes as the log odds grow.
    for (Index k = 0; is_logistic_ && lambdas_[next_ - 1] == 0 && k < traits_.size(); ++k) {
      if (kernels::largest_magnitude(
              among(loss_->residual(k).unprojected.values, traits_[k].rows)) <= 15)
        continue;
      throw InputError(
          "trait '{}': the markers separate some cases from the controls, so --lambda 0 has no "
          "finite "
          "fit; raise it",
          traits_[k].name);
    }
    findings["converged"] = {has_converged_ && solver_.has_converged() ? 1.0 : 0.0};
    findings["violation"] = {solver_.violation()};
    if (!weights_.empty()) findings["penalty_weights"] = weights_;
    if (with_statistics_) findings["statistics"] = statistics();
  }

 private:
  std::vector<double> weigh_columns(const RegressionOptions& options, const PenalisedSetup& setup) {
    standardise(regressors_, options.standardises);
    if (!options.group_weights.empty())
      return weigh_groups(regressors_, among(options.group_weights, setup.group_of));
    if (setup.first_lambda) {
      Adaptation adaptation(regressors_, *loss_, *setup.first_lambda, with_statistics_);
      first_entries_ = std::move(adaptation.entry_lambdas);
      return adaptation.weights;
    }
    const bool has_pairs = regressors_.size() > regressors_.design().norms().size();
    return has_pairs && options.is_ridge() ? restrain_pairs(regressors_) : std::vector<double>{};
  }

  std::vector<double> statistics() const {
    if (!is_ridge_) return first_entries_.empty() ? solver_.entry_lambdas() : first_entries_;
    std::vector<double> sizes(regressors_.size());
    for (const auto& [column, effect] : solver_.effects(0)) sizes[column] = std::abs(effect);
    return sizes;
  }

  /// glmnet's, but that ridge's go ten times further: its best fit often lies beyond glmnet's last.
  std::vector<double> default_lambdas(const RegressionOptions& options) const {
    double ratio = options.is_ridge() ? 1e-3 : 1e-2;
    if (regressors_.usable().size() < traits_[0].rows.size()) ratio /= 100;
    std::vector<double> lambdas(options.path_length);
    for (Index at = 0; at < lambdas.size(); ++at) {
      const double share = static_cast<double>(at) / static_cast<double>(lambdas.size() - 1);
      lambdas[at] = solver_.largest_lambda() * loss_->unit() *
                    std::pow(options.least_ratio.value_or(ratio), share);
    }
    return lambdas;
  }

  Regressors& regressors_;
  std::span<const Trait> traits_;
  bool is_logistic_;
  bool is_given_;
  bool is_rough_;
  bool with_statistics_;
  bool is_ridge_;
  std::vector<double> first_entries_;
  const std::vector<double>& lambdas_;
  std::unique_ptr<Loss> loss_;
  std::vector<double> weights_;  ///< of each column's penalty, unless all are 1
  PenalisedSolver solver_;
  double null_deviance_;
  Index contenders_;
  DegreesOfFreedom freedom_;

  Index next_ = 0;
  bool has_converged_ = true;
  Index marked_ = 0;
  std::vector<Effect> marked_entries_;
};

}  // namespace

std::unique_ptr<Path> penalised_path(Regressors& regressors, std::span<const Trait> traits,
                                     const RegressionOptions& options,
                                     const PenalisedSetup& setup) {
  return std::make_unique<PenalisedPath>(regressors, traits, options, setup);
}

}  // namespace winnow
