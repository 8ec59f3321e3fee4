#include "engine/priors/shrinkage.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"

namespace winnow {
namespace {

/// Each marker's ratio v_j is inverse gamma with a fixed shape, so its effect has Student's t
/// distribution. Their common scale is gamma.
struct AdaptivePrior {
  AdaptivePrior(const PriorOptions& options, const Design& design)
      : shape(options.fixed.contains("degrees_of_freedom")
                  ? options.fixed.at("degrees_of_freedom")[0] / 2
                  : 1.5),
        typical_scale(options.mean_ratio(design) * shape * shape / 5),
        scale(options.inverse_of_gamma("ratio_scale", 0.5, 0.25 / typical_scale)) {}

  double shape;
  double typical_scale;
  InverseGammaPrior scale;  ///< of its inverse
};

class AdaptiveSampler final : public ShrinkageSampler {
 public:
  AdaptiveSampler(const PriorOptions& options, Analysis& analysis)
      : AdaptiveSampler(AdaptivePrior(options, analysis.design()), analysis) {}

  Evidence draw_hyperparameters(std::span<const Effect> /*effects*/) override {
    scale_.draw({2 * prior_.shape * evidence().count, 2 * std::exchange(precisions_, 0)}, rng());
    return evidence();
  }
  void record(std::vector<double>& draw) const override { draw.push_back(1 / scale_.value); }

 private:
  AdaptiveSampler(const AdaptivePrior& prior, Analysis& analysis)
      : ShrinkageSampler(analysis, Tails::heavy, {prior.scale, 1 / prior.typical_scale, true}),
        prior_(prior) {}

  void draw_ratios(const Window& window, std::span<double> ratios) override {
    const std::span precisions = spare_.for_window(window);
    rng().fill_gamma(prior_.shape + 0.5, ratios);
    kernels::for_each(ratios.size(), [=, scale = 1 / scale_.value, effects = window.effects(),
                                      norms = window.norms(),
                                      half_precision = 0.5 / residual_variance()](Index at) {
      const double precision = ratios[at] / (scale + effects[at] * effects[at] * half_precision);
      ratios[at] = 1 / precision;
      precisions[at] = norms[at] > 0 ? precision : 0;
    });
    precisions_ += kernels::sum(precisions);
  }

  AdaptivePrior prior_;
  double precisions_ = 0;  ///< summed over this sweep
  WindowArray spare_;
};

/// Unless it is fixed, the scale is held where a marker without signal is shrunk as by ridge.
class AdaptiveApproximation final : public ShrinkageApproximation {
 public:
  AdaptiveApproximation(const PriorOptions& options, Analysis& analysis, double ridge_ratio)
      : ShrinkageApproximation(options, analysis, ridge_ratio),
        prior_(options, analysis.design()),
        scale_(1 / prior_.scale.fixed.value_or(1 / (prior_.shape * ridge_ratio))),
        constant_(gamma_bound_constant(prior_.shape, scale_, 0.5)) {}

  void record(std::vector<double>& estimates) const override { estimates.push_back(scale_); }

 private:
  void update_ratios(const Window& window, const double* squares, double* precisions,
                     double* terms) override {
    kernels::for_each(window.size(), [=, shape = prior_.shape + 0.5, scale = scale_,
                                      constant = constant_](Index at) {
      const double load = squares[at] / 2;
      precisions[at] = shape / (scale + load);
      terms[at] = constant - shape * kernels::positive_log(scale + load) + precisions[at] * load;
    });
  }

  AdaptivePrior prior_;
  double scale_;
  double constant_;
};

}  // namespace

Model adaptive_shrinkage_model() {
  return {.name = "adaptive-shrinkage",
          .parameter_names = {"ratio_scale"},
          .settings = {{"ratio_scale"}, {.name = "degrees_of_freedom", .prior_values = 0}},
          .make_sampler = make_rule<GibbsRule, AdaptiveSampler>,
          .variational = {.make = make_rule<VariationalRule, AdaptiveApproximation, double>,
                          .starts_from_ridge = true,
                          .also_starts_from_spike_slab = true},
          .scale_for = [](double ratio) {
            return std::pair<std::string, double>{"ratio_scale", ratio / 2};
          }};
}

}  // namespace winnow
