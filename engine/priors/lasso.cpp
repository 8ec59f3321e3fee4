#include "engine/priors/shrinkage.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"

namespace winnow {
namespace {

/// Marker j's ratio v_j is exponential with rate lambda^2 eta_j / 2. In the lasso every eta_j is 1;
/// in the extended lasso they are gamma.
struct EtaPrior {
  explicit EtaPrior(const PriorOptions& options)
      : shape(options.prior_of("eta", {1, 1})[0]), rate(options.prior_of("eta", {1, 1})[1]) {}
  double shape;
  double rate;
};

/// Of 1 / lambda^2, which scales the ratios.
InverseGammaPrior scale_prior(const PriorOptions& options, const Design& design) {
  return options.inverse_of_gamma("lambda_squared", 0.5, options.mean_ratio(design) / 8);
}

template <bool extended>
class LassoSampler final : public ShrinkageSampler {
 public:
  LassoSampler(const PriorOptions& options, Analysis& analysis)
      : ShrinkageSampler(analysis, extended ? Tails::heavy : Tails::light,
                         {scale_prior(options, analysis.design()),
                          options.mean_ratio(analysis.design()) / (extended ? 10 : 2)}),
        eta_prior_(options),
        etas_(extended ? analysis.design().shard().markers() : 0,
              eta_prior_.shape / eta_prior_.rate) {}

  Evidence draw_hyperparameters(std::span<const Effect> /*effects*/) override {
    scale_.draw({2 * evidence().count, std::exchange(weighted_ratios_, 0)}, rng());
    return evidence();
  }

  void record(std::vector<double>& draw) const override { draw.push_back(1 / scale_.value); }
  void save(Snapshot& snapshot) const override {
    ShrinkageSampler::save(snapshot);
    snapshot["etas"] = etas_;
  }
  void load(const Snapshot& snapshot) override {
    ShrinkageSampler::load(snapshot);
    etas_ = snapshot.at("etas");
  }

 private:
  void swap(Index marker, Index other) override {
    if constexpr (extended) std::swap(etas_[marker], etas_[other]);
  }

  void draw_ratios(const Window& window, std::span<double> ratios) override {
    const std::span spare = spare_.for_window(window);
    double* etas = extended ? &etas_[window.markers().front()] : nullptr;
    const double lambda2 = 1 / scale_.value;
    rng().fill_normal(ratios);
    rng().fill_uniform(spare);
    // 1 / v_j is inverse Gaussian: Michael, Schucany and Haas' two roots, without cancellation.
    kernels::for_each(
        ratios.size(), [=, effects = window.effects(), variance = residual_variance()](Index at) {
          const double rate = extended ? lambda2 * etas[at] : lambda2;
          const double square = effects[at] * effects[at] * rate * (1 / variance);
          const double root = std::sqrt(square > 1e-200 ? square : 1e-200);
          const double half = ratios[at] * ratios[at] / 2;
          const double larger = root + half + std::sqrt(half * (half + 2 * root));
          const bool takes_larger = spare[at] * (larger + root) <= larger;
          ratios[at] = (takes_larger ? larger * larger : root * root) / (larger * rate);
        });
    if constexpr (extended) rng().fill_gamma(eta_prior_.shape + 1, spare);
    const double eta_rate = eta_prior_.rate;
    kernels::for_each(ratios.size(), [=, norms = window.norms()](Index at) {
      if constexpr (extended) etas[at] = spare[at] / (eta_rate + lambda2 * ratios[at] / 2);
      const double eta = extended ? etas[at] : 1;
      spare[at] = norms[at] > 0 ? eta : 0;
    });
    weighted_ratios_ += kernels::dot(spare, ratios.data());
  }

  EtaPrior eta_prior_;
  std::vector<double> etas_;
  double weighted_ratios_ = 0;
  WindowArray spare_;
};

/// Unless it is fixed, lambda^2 is held where a marker without signal is shrunk as by ridge.
template <bool extended>
class LassoApproximation final : public ShrinkageApproximation {
 public:
  LassoApproximation(const PriorOptions& options, Analysis& analysis, double ridge_ratio)
      : ShrinkageApproximation(options, analysis, ridge_ratio),
        eta_prior_(options),
        constant_(gamma_bound_constant(eta_prior_.shape, eta_prior_.rate, 1)),
        etas_(extended ? analysis.design().shard().markers() : 0,
              eta_prior_.shape / eta_prior_.rate),
        lambda2_(1 / scale_prior(options, analysis.design())
                         .fixed.value_or(ridge_ratio * (extended ? etas_[0] : 1))) {}

  void record(std::vector<double>& estimates) const override { estimates.push_back(lambda2_); }
  void save(Snapshot& snapshot) const override {
    ShrinkageApproximation::save(snapshot);
    snapshot["etas"] = etas_;
  }
  void load(const Snapshot& snapshot) override {
    ShrinkageApproximation::load(snapshot);
    etas_ = snapshot.at("etas");
  }

 private:
  void update_ratios(const Window& window, const double* squares, double* precisions,
                     double* terms) override {
    double* etas = extended ? &etas_[window.markers().front()] : nullptr;
    const EtaPrior prior = eta_prior_;
    const double constant = constant_;
    kernels::for_each(window.size(), [=, lambda2 = lambda2_](Index at) {
      const double rate = extended ? lambda2 * etas[at] : lambda2;
      precisions[at] = std::sqrt(rate / squares[at]);
      const double load = lambda2 * (1 / precisions[at] + 1 / rate) / 2;  // lambda^2 E[v_j] / 2
      terms[at] = (1 + kernels::positive_log(std::numbers::pi / 2 * lambda2 * lambda2 / rate)) / 2;
      if constexpr (extended) {
        etas[at] = (prior.shape + 1) / (prior.rate + load);
        terms[at] += constant - (prior.shape + 1) * kernels::positive_log(prior.rate + load);
      } else {
        terms[at] -= load;
      }
    });
  }

  EtaPrior eta_prior_;
  double constant_;
  std::vector<double> etas_;
  double lambda2_;
};

template <bool extended>
Model model(const std::string& name, const std::vector<Setting>& settings) {
  return {.name = name,
          .parameter_names = {"lambda_squared"},
          .settings = settings,
          .make_sampler = make_rule<GibbsRule, LassoSampler<extended>>,
          .variational = {.make = make_rule<VariationalRule, LassoApproximation<extended>, double>,
                          .starts_from_ridge = true,
                          .also_starts_from_spike_slab = extended},
          .scale_for = [](double ratio) {
            return std::pair<std::string, double>{"lambda_squared", (extended ? 10 : 2) / ratio};
          }};
}

}  // namespace

Model lasso_model() { return model<false>("bayes-lasso", {{"lambda_squared"}}); }

Model extended_lasso_model() {
  return model<true>("extended-lasso", {{"lambda_squared"}, {.name = "eta", .fixed_values = 0}});
}

}  // namespace winnow
