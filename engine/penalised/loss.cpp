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
  LogisticLoss(const Design& design, const Trait& trait)
      : design_(design),
        regression_(trait, design.rows(), 0),
        coordinates_(fit_covariates(regression_, trait).coefficients),
        model_(regression_),
        negated_(design.zero_residual()),
        gradient_(negated_),
        curved_(negated_) {}

  void reset() override { negated_ = design_.zero_residual(); }
  Residual& residual(Index /*response*/) override { return negated_; }
  const Residual& gradient(Index /*response*/) override { return gradient_; }

  double evaluate() override {
    std::ranges::transform(negated_.unprojected.values, regression_.offsets().begin(),
                           std::negate{});
    // A fit's residuals lag its last, tiny step.
    LogisticFit fit = regression_.fit(regression_.fit(coordinates_).coefficients);
    coordinates_ = std::move(fit.coefficients);
    std::ranges::copy(regression_.residuals(), gradient_.unprojected.values.begin());
    gradient_.unprojected.largest = kernels::largest_magnitude(regression_.residuals());
    return -fit.log_likelihood;
  }

  std::vector<double> coefficients(Index /*response*/) const override {
    std::vector<double> all = coordinates_;
    design_.covariates().to_coefficients(all);
    return all;
  }

  bool is_quadratic() const override { return false; }

  const Residual& curved(const Residual& vector) override {
    RowVector& out = curved_.unprojected = vector.unprojected;
    model_.project_and_weigh(out.values);
    out.largest = kernels::largest_magnitude(out.values);
    return curved_;
  }

  double mean_curvature() const override {
    return kernels::sum(regression_.weights()) / static_cast<double>(design_.rows().size());
  }

  bool renew_curvature(double least_change) override {
    const std::span now = regression_.weights();
    double change = 0;
    for (Index row = 0; row < now.size(); ++row)
      change += std::abs(now[row] - model_.weights()[row]);
    if (change <= least_change * kernels::sum(now)) return false;
    model_ = regression_;
    return true;
  }

 private:
  const Design& design_;
  LogisticRegression regression_;
  std::vector<double> coordinates_;  ///< of the log odds along the covariates
  LogisticRegression model_;         ///< as it was when C was taken
  Residual negated_;                 ///< -X b
  Residual gradient_;
  Residual curved_;
};

}  // namespace

std::unique_ptr<Loss> gaussian_loss(const Design& design, std::span<const Trait> traits,
                                    bool scales_each) {
  return std::make_unique<GaussianLoss>(design, traits, scales_each);
}

std::unique_ptr<Loss> logistic_loss(const Design& design, const Trait& trait) {
  return std::make_unique<LogisticLoss>(design, trait);
}

}  // namespace winnow
