#include <numeric>

#include "engine/priors/model.hpp"
#include "engine/sampling/swapping_rule.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

constexpr Index classes = 4;
constexpr Index largest = classes - 1;
using ByClass = std::array<double, classes>;

std::vector<double> share_prior(const PriorOptions& options) {
  return options.prior_of("class_shares", {1, 1, 1, 1});
}

/// An effect is in class k with probability pi_k, and is then N(0, size_k * v * residual variance).
/// Class 0 has size 0, pi is Dirichlet, and v is inverse gamma.
class BayesR final : public SwappingRule {
 public:
  BayesR(const PriorOptions& options, Analysis& analysis)
      : SwappingRule(analysis, Tails::heavy),
        windows_(analysis.full_grid().windows),
        markers_(static_cast<double>(analysis.design().contenders())),
        share_prior_(share_prior(options)),
        fixed_shares_(options.value_of("class_shares")) {
    for (Index window = 0; window < windows_.size(); ++window) {
      least_norms_.push_back(1e100);
      for (const Index marker : analysis.design().usable_in(windows_[window])) {
        least_norms_.back() = std::min(least_norms_.back(), analysis.design().norms()[marker]);
      }
    }
    std::ranges::copy(options.value_of("class_sizes"), sizes_.begin() + 1);
    const double ratio = options.heritability / (1 - options.heritability);
    ratio_ = {options.inverse_gamma("genetic_variance_ratio", 2, ratio), ratio};
  }

  /// Each class starts with a third of the expected genetic variance.
  void start(Rng& rng) override {
    ratio_.start(ratio_.value, rng);
    counts_[0] = markers_;
    for (Index k = 1; k < classes; ++k) {
      counts_[k] = std::min(1 / (3 * sizes_[k]), markers_ / 10) * rng.gamma(4) / 4;
    }
    draw_shares(rng);
  }

  const Grid& begin_sweep(const SweepContext& context) override {
    counts_ = {};
    squares_ = {};
    half_precision_ = 0.5 / context.residual_variance;
    drawn_ = normals_.size();
    qtl_.clear();
    return SwappingRule::begin_sweep(context);
  }

  void decide(Window& window) override {
    prepare(window);
    window.decide_in_order([this](Index at, double fit) {
      return fit * fit < surely_out_below_[at] ? 0 : draw_effect(at, fit);
    });
    count(window);
    if (is_kept()) estimate(window);
  }

  Evidence draw_hyperparameters(std::span<const Effect> effects) override {
    const auto included = static_cast<double>(effects.size());
    counts_[0] = markers_ - included;
    double weighted_squares = 0;
    for (Index k = 1; k < classes; ++k) weighted_squares += squares_[k] / sizes_[k];
    ratio_.draw({included, weighted_squares / residual_variance()}, rng());
    draw_shares(rng());
    return {included, weighted_squares / ratio_.value};
  }

  Variance* scale() override { return &ratio_; }
  /// Effects of the smaller classes are so many, and so like none, that most regions hold one.
  std::span<const Effect> qtl(std::span<const Effect> /*effects*/) const override { return qtl_; }

  void record(std::vector<double>& draw) const override {
    draw.push_back(markers_ - counts_[0]);
    draw.append_range(shares_);
    draw.push_back(ratio_.value);
  }
  void save(Snapshot& snapshot) const override {
    SwappingRule::save(snapshot);
    snapshot["class_shares"].assign_range(shares_);
    snapshot["genetic_variance_ratio"] = {ratio_.value};
  }
  void load(const Snapshot& snapshot) override {
    SwappingRule::load(snapshot);
    std::copy_n(snapshot.at("class_shares").begin(), classes, shares_.begin());
    ratio_.value = snapshot.at("genetic_variance_ratio").at(0);
  }

 private:
  using ByPosition = std::array<double, WindowGram::longest_window>;

  void draw_shares(Rng& rng) {
    for (Index k = 0; k < classes; ++k) {
      shares_[k] = fixed_shares_.empty() ? std::max(rng.gamma(share_prior_[k] + counts_[k]), 1e-30)
                                         : fixed_shares_[k];
    }
    const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    for (double& share : shares_) share /= total;
  }

  /// A marker stays out while its odds are below (1 - u) / u, for its uniform u. They are at most
  /// the prior odds times the largest Bayes factor of a class, which gives a bound on its squared
  /// fit.
  void prepare(const Window& window) {
    const Index count = window.size();
    const double* norms = window.norms();
    const double variance = residual_variance();
    const double least_norm = least_norms_[window.markers().front() / windows_[0].size()];
    ByClass ratios{};
    ByClass odds{};
    ByClass penalties{};
    for (Index k = 1; k < classes; ++k) {
      ratios[k] = sizes_[k] * ratio_.value;
      odds[k] = shares_[k] / shares_[0];
      penalties[k] = std::log1p(ratios[k] * least_norm) / 2;
    }
    rng().fill_uniform({uniforms_.data(), count});
    kernels::for_each(count, [=, this, prior_odds = odds[1] + odds[2] + odds[3]](Index at) {
      const double slack =
          kernels::positive_log((1 - uniforms_[at]) / (uniforms_[at] * prior_odds));
      const auto bound = [&](Index k) {
        const double shrinkage = 1 / (1 + ratios[k] * norms[at]);
        null_odds_[k][at] = odds[k] * std::sqrt(shrinkage);
        gains_[k][at] = ratios[k] * shrinkage;
        return (slack + penalties[k]) * (norms[at] + 1 / ratios[k]);
      };
      double least = std::min(bound(1), bound(2));
      least = std::min(least, bound(3));
      surely_out_below_[at] = norms[at] > 0 ? 2 * variance * least : 1;
    });
    std::fill_n(&surely_out_below_[count], round_up(count, WindowGram::block) - count, 1);
    rng().fill_normal({normals_.data(), std::exchange(drawn_, 0)});
  }

  /// In proportion to the classes' probabilities, and over the largest's, so that none overflows.
  ByClass weights(Index at, double fit, double half_precision) const {
    const auto relative = [&](double gain) {
      const double exponent = fit * fit * ((gain - gains_[largest][at]) * half_precision);
      return kernels::bounded_exp(std::max(exponent, -600.0));
    };
    return {relative(0), null_odds_[1][at] * relative(gains_[1][at]),
            null_odds_[2][at] * relative(gains_[2][at]), null_odds_[3][at]};
  }

  double draw_effect(Index at, double fit) {
    // One for each class, while the weights are still being computed.
    const auto effect = [&, normal = normals_[drawn_]](Index k) {
      return fit * gains_[k][at] + std::sqrt(residual_variance() * gains_[k][at]) * normal;
    };
    const ByClass effects{0, effect(1), effect(2), effect(3)};
    const auto [none, small, medium, large] = weights(at, fit, half_precision_);
    const double point = uniforms_[at] * ((none + small) + (medium + large));
    const Index k =
        Index{point > none} + Index{point > none + small} + Index{point > none + small + medium};
    choices_[drawn_++] = {at, k};
    return effects[k];
  }

  void count(const Window& window) {
    for (const auto& [at, k] : std::span(choices_).first(drawn_)) {
      const double effect = window.effects()[at];
      ++counts_[k];
      squares_[k] += effect * effect;
      if (k == largest) qtl_.push_back({window.markers()[at], effect});
    }
  }

  void estimate(const Window& window) {
    estimates_.resize(window.size());
    kernels::for_each(window.size(), [this, fits = window.fits(), out = estimates_.pointers(),
                                      variance = residual_variance(),
                                      half_precision = half_precision_](Index at) {
      const double fit = fits[at];
      const auto [none, small, medium, large] = weights(at, fit, half_precision);
      const double unit = 1 / (none + small + medium + large);
      const double first = small * gains_[1][at];
      const double second = medium * gains_[2][at];
      const double third = large * gains_[3][at];
      const double gain = (first + second + third) * unit;
      const double squared_gain =
          (first * gains_[1][at] + second * gains_[2][at] + third * gains_[3][at]) * unit;
      out.inclusions[at] = (small + medium + large) * unit;
      out.effects[at] = fit * gain;
      out.squares[at] = fit * fit * squared_gain + variance * gain;
    });
    tally().add(window.markers(), estimates_);
  }

  const Partition& windows_;
  double markers_;
  std::vector<double> least_norms_;  ///< by window
  std::vector<double> share_prior_;
  std::vector<double> fixed_shares_;
  ByClass sizes_{0, 1e-4, 1e-3, 1e-2};
  ByClass shares_{};
  Variance ratio_;

  ByClass counts_{};
  ByClass squares_{};
  double half_precision_ = 0;
  std::vector<Effect> qtl_;
  MarkerEstimates estimates_;

  // By class and position; class 0 keeps zeros.
  alignas(64) std::array<ByPosition, classes> gains_{};  ///< the mean over the fit
  std::array<ByPosition, classes> null_odds_{};          ///< against class 0, at a fit of zero
  ByPosition uniforms_{};
  ByPosition surely_out_below_{};

  // By the order of the window's calls of draw_effect().
  Index drawn_ = 0;
  ByPosition normals_{};  ///< only those that were used are drawn anew
  std::array<std::pair<Index, Index>, WindowGram::longest_window>
      choices_{};  ///< position and class
};

InclusionPriors bayes_r_inclusion(const PriorOptions& options, Index /*markers*/) {
  const std::vector<double> fixed = options.value_of("class_shares");
  const std::vector<double> weights = fixed.empty() ? share_prior(options) : fixed;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto prior = [&](double part) {
    return BetaPrior{part, total - part,
                     fixed.empty() ? std::nullopt : std::optional(part / total)};
  };
  return {prior(total - weights[0]), prior(weights[largest])};
}

}  // namespace

Model bayes_r_model() {
  return {.name = "bayes-r",
          .parameter_names = {"n_included", "share_none", "share_small", "share_medium",
                              "share_large", "genetic_variance_ratio"},
          .settings = {{"class_shares", classes, classes},
                       {"class_sizes", 0, classes - 1, Setting::Value::ascending},
                       {"genetic_variance_ratio"}},
          .make_sampler = make_rule<GibbsRule, BayesR>,
          .inclusion = bayes_r_inclusion,
          .has_loose_parameters = true};
}

}  // namespace winnow
