#include "engine/penalised/loss.hpp"

#include <algorithm>

#include "engine/likelihoods/logistic.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

class GaussianLoss final : public Loss {
 public:
  GaussianLoss(const Design& design, std::span<const Trait> traits, bool scales_each)
      : design_(design), traits_(traits), units_(traits.size()) {
    for (Index at = 0; at < traits.size(); ++at) units_[at] = traits[at].response.scale;
    if (!scales_each) std::ranges::fill(units_, unit_ = std::ranges::max(units_));
    reset();
  }

  double unit() const override { return unit_; }
  double unit_of(Index response) const override { return units_[response]; }

  void reset() override {
    residuals_.assign(traits_.size(), design_.zero_residual());
    for (Index at = 0; at < traits_.size(); ++at) {
      residuals_[at].add(traits_[at].response.scale / units_[at],
                         design_.residual_of(traits_[at].response.values));
    }
  }

  Residual& residual(Index response) override { return residuals_[response]; }
  const Residual& gradient(Index response) override { return residuals_[response]; }

  double evaluate() override {
    double squares = 0;
    for (const Residual& residual : residuals_) squares += design_.dot(residual, residual);
    return std::max(squares, 0.0) / 2;
  }

  double deviance(Index response) const override {
    return design_.dot(residuals_[response], residuals_[response]) * std::pow(units_[response], 2);
  }

  std::vector<double> coefficients(Index response) const override {
    const Response& own = traits_[response].response;
    std::vector<double> coordinates = residuals_[response].coordinates;
    for (double& value : coordinates) value *= units_[response] / own.scale;
    return own.coefficients(design_.covariates(), coordinates, [] { return 0; });
  }

 private:
  const Design& design_;
  std::span<const Trait> traits_;
  double unit_ = 1;
  std::vector<double> units_;
  std::vector<Residual> residuals_;
};

/// C is the outcomes' variances, with the covariates projected out under them.
class LogisticLoss final : public Loss {
 public:
  LogisticLoss(const Design& design, std::span<const Trait> studies)
      : design_(design), curved_(design.zero_residual()) {
    for (const Trait& trait : studies) {
      LogisticRegression regression(trait, RowSet(trait.rows, design.genotypes().columns->rows()),
                                    0);
      const LogisticFit fit = fit_covariates(regression, trait);
      studies_.push_back({&trait.covariates, regression, regression, fit, curved_, curved_});
    }
  }

  void reset() override {
    for (Study& study : studies_) study.negated = design_.zero_residual();
  }
  Residual& residual(Index response) override { return studies_[response].negated; }
  const Residual& gradient(Index response) override { return studies_[response].gradient; }

  double evaluate() override {
    double total = 0;
    for (auto& [covariates, regression, model, fit, negated, gradient] : studies_) {
      std::ranges::transform(negated.unprojected.values, regression.offsets().begin(),
                             std::negate{});
      // A fit's residuals lag its last, tiny step.
      fit = regression.fit(regression.fit(fit.coefficients).coefficients);
      std::ranges::copy(regression.residuals(), gradient.unprojected.values.begin());
      gradient.unprojected.largest = kernels::largest_magnitude(regression.residuals());
      total -= fit.log_likelihood;
    }
    return total;
  }

  double deviance(Index response) const override {
    return -2 * studies_[response].fit.log_likelihood;
  }

  std::vector<double> coefficients(Index response) const override {
    std::vector<double> all = studies_[response].fit.coefficients;
    studies_[response].covariates->to_coefficients(all);
    return all;
  }

  bool is_quadratic() const override { return false; }
  Index curvatures() const override { return studies_.size(); }

  const Residual& curved(const Residual& vector, Index response) override {
    RowVector& out = curved_.unprojected = vector.unprojected;
    studies_[response].model.project_and_weigh(out.values);
    out.largest = kernels::largest_magnitude(out.values);
    return curved_;
  }

  double mean_curvature() const override {
    double total = 0;
    for (const Study& study : studies_) total += kernels::sum(study.regression.weights());
    return total / static_cast<double>(design_.rows().size() * studies_.size());
  }

  bool renew_curvature(double least_change) override {
    const auto has_changed = [=](const Study& study) {
      const std::span now = study.regression.weights();
      double change = 0;
      for (Index row = 0; row < now.size(); ++row)
        change += std::abs(now[row] - study.model.weights()[row]);
      return change > least_change * kernels::sum(now);
    };
    if (std::ranges::none_of(studies_, has_changed)) return false;
    for (Study& study : studies_) study.model = study.regression;
    return true;
  }

 private:
  struct Study {
    const CovariateBasis* covariates;
    LogisticRegression regression;
    LogisticRegression model;  ///< as it was when C was taken
    LogisticFit fit;           ///< of the covariates, beside the effects
    Residual negated;          ///< -X b
    Residual gradient;
  };

  const Design& design_;
  std::vector<Study> studies_;
  Residual curved_;
};

}  // namespace

std::unique_ptr<Loss> gaussian_loss(const Design& design, std::span<const Trait> traits,
                                    bool scales_each) {
  return std::make_unique<GaussianLoss>(design, traits, scales_each);
}

std::unique_ptr<Loss> logistic_loss(const Design& design, std::span<const Trait> studies) {
  return std::make_unique<LogisticLoss>(design, studies);
}

}  // namespace winnow
