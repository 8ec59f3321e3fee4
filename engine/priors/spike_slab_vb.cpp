#include "engine/priors/shrinkage.hpp"
#include "engine/priors/spike_slab.hpp"
#include "engine/variational/proxy_sharing.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"

namespace winnow {
namespace {

/// A marker's factor: with probability phi its effect is normal, and otherwise zero.
class SpikeSlabApproximation final : public VariationalRule {
 public:
  SpikeSlabApproximation(const PriorOptions& options, Analysis& analysis)
      : prior_(options, analysis.design()),
        analysis_(analysis),
        grid_(analysis.full_grid()),
        markers_(static_cast<double>(analysis.design().contenders())),
        inclusions_(analysis.design().shard().markers()),
        mean_ratio_(options.ratio_before_screening(analysis.design())) {}

  const Grid& begin_sweep(const VarianceFactor& noise) override {
    noise_ = noise;
    sums_ = {};
    if (is_warming_up()) anneal();
    return grid_;
  }

  void decide(Window& window) override {
    const Index count = window.size();
    const double* norms = window.norms();
    const SlabWeights weights = this->weights();
    kernels::for_each(count, [=, this](Index at) {
      gains_[at] = weights.gain(norms[at]);
      offsets_[at] = norms[at] > 0 ? weights.offset(gains_[at]) : -1000;
    });
    window.decide_in_order([=, this](Index at, double fit) {
      const double mean = fit * gains_[at];
      const double log_odds = offsets_[at] + fit * weights.half_precision * mean;
      const double against = kernels::bounded_exp(-std::min(std::max(log_odds, -200.0), 200.0));
      return mean / (1 + against);
    });
    kernels::for_each(count, [=, this, fits = window.fits(), variance = 1 / noise_.mean_inverse,
                              inclusions = &inclusions_[window.markers().front()]](Index at) {
      const double mean = fits[at] * gains_[at];
      const double log_odds = offsets_[at] + fits[at] * weights.half_precision * mean;
      const double size = std::abs(log_odds) < 200 ? std::abs(log_odds) : 200;
      const double odds = kernels::bounded_exp(-size);
      const double smaller = odds / (1 + odds);
      const double phi = log_odds < 0 ? smaller : 1 - smaller;
      const double spread = variance * gains_[at];
      inclusions[at] = phi;
      squares_[at] = phi * (mean * mean + spread);
      variances_[at] = norms[at] * phi * (spread + (1 - phi) * mean * mean);
      entropies_[at] = kernels::positive_log(1 + odds) + smaller * size +
                       phi * (1 + kernels::positive_log(spread)) / 2;
    });
    sums_.included += kernels::sum({&inclusions_[window.markers().front()], count});
    sums_.squares += kernels::sum({squares_.data(), count});
    sums_.variances += kernels::sum({variances_.data(), count});
    sums_.entropy += kernels::sum({entropies_.data(), count});
  }

  SweepSums end_sweep() override {
    slab_ = prior_.slab.factor({sums_.included, sums_.squares * noise_.mean_inverse});
    const InclusionFactor inclusion =
        prior_.inclusion.factor(sums_.included, markers_ - sums_.included);
    log_odds_ = inclusion.mean_log_odds;
    ++sweeps_;
    return {
        {sums_.included, sums_.squares * slab_.mean_inverse + sums_.variances},
        sums_.entropy + inclusion.bound - sums_.included * slab_.mean_log / 2 - slab_.divergence,
        is_warming_up()};
  }

  void conclude(DesignAlgebra& algebra, Residual& residual, Snapshot& findings) const override {
    findings["inclusions"] = inclusions_;
    share_among_proxies(algebra, residual, weights(), analysis_, findings);
  }

  void record(std::vector<double>& estimates) const override {
    const double included = kernels::sum(inclusions_);
    estimates.insert(estimates.end(),
                     {included, prior_.inclusion.factor(included, markers_ - included).mean,
                      std::exp(slab_.mean_log)});
  }
  void save(Snapshot& snapshot) const override {
    snapshot["inclusions"] = inclusions_;
    snapshot["factors"] = {slab_.mean_inverse,  slab_.mean_log,  log_odds_,
                           noise_.mean_inverse, noise_.mean_log, sweeps_};
  }
  void load(const Snapshot& snapshot) override {
    inclusions_ = snapshot.at("inclusions");
    const std::vector<double>& factors = snapshot.at("factors");
    slab_ = {factors.at(0), factors.at(1), 0};
    log_odds_ = factors.at(2);
    noise_ = {factors.at(3), factors.at(4), 0};
    sweeps_ = factors.at(5);
  }

 private:
  using ByPosition = std::array<double, WindowGram::longest_window>;
  static constexpr double annealing_sweeps = 10;

  bool is_warming_up() const { return sweeps_ < annealing_sweeps; }

  /// From a cold start, the first markers in the order would take the signal of all that they are
  /// related to, and keep it. So the prior begins dense, and thins out to the real one.
  void anneal() {
    log_odds_ = sweeps_ / annealing_sweeps * std::log(prior_.inclusion.odds_of_any(1));
    slab_ = InverseGammaPrior{.fixed = mean_ratio_ * (1 + std::exp(-log_odds_))}.factor({});
  }

  SlabWeights weights() const {
    return {slab_.mean_inverse, noise_.mean_inverse / 2,
            log_odds_ - (std::log(noise_.mean_inverse) + noise_.mean_log + slab_.mean_log) / 2};
  }

  SpikeSlabPrior prior_;
  Analysis& analysis_;
  const Grid& grid_;
  double markers_;
  std::vector<double> inclusions_;
  double mean_ratio_;
  VarianceFactor slab_;
  double log_odds_ = 0;
  double sweeps_ = 0;

  VarianceFactor noise_;
  struct {
    double included = 0;
    double squares = 0;    ///< of the effects
    double variances = 0;  ///< of the fit
    double entropy = 0;    ///< less the constant that the slab's density cancels
  } sums_;
  alignas(64) ByPosition gains_{};
  ByPosition offsets_{};
  ByPosition squares_{};
  ByPosition variances_{};
  ByPosition entropies_{};
};

}  // namespace

std::unique_ptr<VariationalRule> make_spike_slab_approximation(const PriorOptions& options,
                                                               Analysis& analysis,
                                                               double /*ridge_ratio*/) {
  return std::make_unique<SpikeSlabApproximation>(options, analysis);
}

}  // namespace winnow
