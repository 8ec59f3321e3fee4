#include "engine/priors/shrinkage.hpp"
#include "engine/variational/ridge_evidence.hpp"

namespace winnow {
namespace {

/// All markers share one ratio v, which is inverse gamma.
class RidgeSampler final : public ShrinkageSampler {
 public:
  RidgeSampler(const PriorOptions& options, Analysis& analysis)
      : ShrinkageSampler(
            analysis, Tails::light,
            {ridge_prior(options, analysis.design()), options.mean_ratio(analysis.design())}) {}

  Evidence draw_hyperparameters(std::span<const Effect> /*effects*/) override {
    const double squares = evidence().squares * scale_.value;
    scale_.draw({evidence().count, squares / residual_variance()}, rng());
    return {evidence().count, squares / scale_.value};
  }
  void record(std::vector<double>& draw) const override { draw.push_back(scale_.value); }

 private:
  void draw_ratios(const Window& /*window*/, std::span<double> ratios) override {
    std::ranges::fill(ratios, scale_.value);
  }
};

/// With v held, the means are exact.
class RidgeApproximation final : public ShrinkageApproximation {
 public:
  RidgeApproximation(const PriorOptions& options, Analysis& analysis, double ratio)
      : ShrinkageApproximation(options, analysis, ratio), ratio_(ratio) {}

  void record(std::vector<double>& estimates) const override { estimates.push_back(ratio_); }

 private:
  void update_ratios(const Window& window, const double* /*squares*/, double* /*precisions*/,
                     double* terms) override {
    std::fill_n(terms, window.size(), -std::log(ratio_) / 2);
  }

  double ratio_;
};

}  // namespace

Model ridge_model() {
  return {.name = "bayes-ridge",
          .parameter_names = {"variance_ratio"},
          .settings = {{"variance_ratio"}},
          .make_sampler = make_rule<GibbsRule, RidgeSampler>,
          .variational = {.make = make_rule<VariationalRule, RidgeApproximation, double>,
                          .starts_from_ridge = true},
          .scale_for = [](double ratio) {
            return std::pair<std::string, double>{"variance_ratio", ratio};
          }};
}

}  // namespace winnow
