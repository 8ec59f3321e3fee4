#include "engine/data/among.hpp"
#include "engine/groups/covariance.hpp"
#include "engine/longitudinal/curve_models.hpp"
#include "engine/longitudinal/level_and_slope.hpp"
#include "engine/longitudinal/marker_terms.hpp"
#include "engine/sampling/moments.hpp"
#include "engine/sampling/set_counts.hpp"
#include "engine/sampling/thinned_draws.hpp"

namespace winnow {
namespace {

class MixedChain final : public CurveChain {
 public:
  MixedChain(Analysis& analysis, const Trait& trait, const PriorOptions& priors,
             const ChainOptions& options)
      : analysis_(analysis),
        plan_(analysis.plan()),
        trait_(trait),
        options_(options),
        curves_(trait),
        model_(curves_.model()),
        markers_(analysis.design(), analysis.regions()),
        inclusion_(priors.beta(
            "inclusion_probability", 1,
            std::max(static_cast<double>(analysis.design().usable_markers()) / priors.qtl, 2.0))),
        covariance_(2, priors.inverse_wishart("individual_covariance", 3, 0.1,
                                              model_.unit() * model_.unit())),
        set_counts_(analysis, true, true),
        effect_sums_(markers_.inclusion_sums().size()),
        square_sums_(effect_sums_) {
    const LevelAndSlope::NullFit null = curves_.fit_without_markers();
    noise_prior_ = priors.inverse_gamma("residual_variance", 0.01, 0.01 * null.variance,
                                        model_.unit() * model_.unit());
    noise_ = noise_prior_.fixed.value_or(null.variance);
    fixed_ = null.fit.effects;
    for (const Index term : {0, 1}) {
      // The expected QTL share the variance of one individual's estimate.
      const double typical = null.variance / arma::mean(null.weights.information.col(2 * term));
      slabs_[term] = priors.inverse_gamma("slab_variance", 2, typical / priors.qtl,
                                          model_.unit() * model_.unit());
      prior_.variances[term] = slabs_[term].fixed.value_or(slabs_[term].scale / slabs_[term].shape);
      prior_.odds[term] = inclusion_.odds_of_any(1);
      if (!priors.priors.contains("individual_covariance") &&
          !priors.fixed.contains("individual_covariance"))
        axes_[term] = std::sqrt(typical);
    }
    if (!priors.fixed.contains("individual_covariance"))
      covariance_.set(flat(null.variance * MixedModel::ratio_of(null.factor) / (axes_ * axes_.t()) +
                           1e-6 * arma::eye(2, 2)));
  }

  Index steps_done() const override { return sweeps_; }

  void advance(Index worker) override {
    RandomPool random(Rng(options_.seed, Stream::sweep, options_.chain, sweeps_));
    DesignAlgebra& algebra = analysis_.sweeper(worker).algebra();
    const bool is_informed = analysis_.sampler() == Sampler::informed;
    if (is_informed) markers_.learn(sweeps_, options_.burn_in, algebra);
    if (sweeps_ == options_.burn_in) std::ranges::fill(markers_.inclusion_sums(), 0);
    const MixedModel::Weights weights = model_.weights(ratio());
    markers_.sweep(
        model_.scores(weights, model_.left(model_.less(markers_.genetic_values()), fixed_)) /
            noise_,
        weights.information / noise_, prior_, algebra, random);
    if (is_informed)
      markers_.rearrange(sweeps_, plan_.grid(sweeps_).neighbourhoods, algebra, random.rng());
    draw_variances(weights, random);
    const std::array counts = draw_prior(random.rng());
    if (sweeps_ >= options_.burn_in) keep(counts);
    ++sweeps_;
  }

  Snapshot findings(Index /*response*/, bool /*are_final*/) const override {
    Snapshot found{{"inclusion_sums", markers_.inclusion_sums()},
                   {"effect_sums", effect_sums_},
                   {"square_sums", square_sums_},
                   {"draws", draws_.numbers()}};
    set_counts_.report(found);
    for (const char* name : {"genetic", "random"}) Moments().save(name, found);
    return found;
  }

  /// The fixed effects are those at the variances without markers, which they hardly depend on.
  Snapshot describe(std::span<const double> effects) const override {
    const Design& design = analysis_.design();
    const Index count = design.norms().size();
    arma::mat genetic(design.rows().size(), 2);
    for (const Index term : {0, 1}) {
      Residual negated = design.zero_residual();
      analysis_.sweeper(0).algebra().subtract(
          list_effects(effects.subspan((term + 1) * count, count)), negated);
      genetic.col(term) =
          arma::vec(among(negated.unprojected.values, design.rows().rows())) / -unit(term);
    }
    return curves_.describe(
        model_.fit(curves_.fit_without_markers().weights, model_.less(genetic)).effects);
  }

  Snapshot save() const override {
    Snapshot snapshot{{"sweeps", {static_cast<double>(sweeps_)}},
                      {"residual_variance", {noise_}},
                      {"covariance", covariance_.matrix()},
                      {"fixed", flat(fixed_)},
                      {"odds", {prior_.odds[0], prior_.odds[1]}},
                      {"slab_variances", {prior_.variances[0], prior_.variances[1]}},
                      {"effect_sums", effect_sums_},
                      {"square_sums", square_sums_}};
    markers_.save(snapshot);
    set_counts_.save(snapshot);
    draws_.save("draws", snapshot);
    return snapshot;
  }

  void load(const Snapshot& snapshot) override {
    sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
    noise_ = snapshot.at("residual_variance").at(0);
    covariance_.set(snapshot.at("covariance"));
    fixed_ = snapshot.at("fixed");
    std::ranges::copy(snapshot.at("odds"), prior_.odds.begin());
    std::ranges::copy(snapshot.at("slab_variances"), prior_.variances.begin());
    effect_sums_ = snapshot.at("effect_sums");
    square_sums_ = snapshot.at("square_sums");
    markers_.load(snapshot);
    set_counts_.load(snapshot);
    draws_.load("draws", snapshot);
  }

 private:
  arma::mat22 ratio() const {
    return arma::mat22(covariance_.matrix().data()) % (axes_ * axes_.t()) / noise_;
  }
  double unit(Index term) const { return curves_.units()[term] / trait_.response.scale; }

  /// The fixed effects with the individuals' own integrated out; then those, which serve only the
  /// variances.
  void draw_variances(const MixedModel::Weights& weights, RandomPool& random) {
    const MixedModel::Sums sums = model_.less(markers_.genetic_values());
    const MixedModel::Fit fit = model_.fit(weights, sums);
    const double sd = std::sqrt(noise_);
    fixed_.imbue([&] { return sd * random.normal(); });
    fixed_ = fit.effects + arma::solve(arma::trimatu(fit.root), fixed_, arma::solve_opts::fast);

    arma::mat own = MixedModel::times(weights.spread, model_.left(sums, fixed_));
    CrossProducts evidence{0, std::vector<double>(4)};
    const arma::mat root = sd * weights.spread_root();
    for (Index at = 0; at < own.n_rows; ++at) {
      const double shared = random.normal();
      own.at(at, 0) += root.at(at, 0) * shared;
      own.at(at, 1) += root.at(at, 1) * shared + root.at(at, 2) * random.normal();
      evidence.add(std::array{own.at(at, 0) / axes_[0], own.at(at, 1) / axes_[1]}, 1);
    }
    noise_ = noise_prior_.draw({model_.visits(), std::max(model_.squares(sums, fixed_, own), 0.0)},
                               random.rng());
    covariance_.draw(evidence, random);
  }

  /// Returns how many markers have each term.
  MarkerTerms::Pair draw_prior(Rng& rng) {
    MarkerTerms::Pair counts{};
    for (const Index term : {0, 1}) {
      Evidence evidence;
      for (const auto& [marker, effects] : markers_.effects())
        evidence =
            evidence + Evidence{effects[term] != 0 ? 1.0 : 0.0, effects[term] * effects[term]};
      prior_.variances[term] = slabs_[term].draw(evidence, rng);
      prior_.odds[term] = inclusion_.draw_odds(
          evidence.count, static_cast<double>(analysis_.design().usable_markers()) - evidence.count,
          rng);
      counts[term] = evidence.count;
    }
    return counts;
  }

  void keep(const MarkerTerms::Pair& counts) {
    std::vector<Effect> qtl;
    for (const auto& [marker, effects] : markers_.effects()) {
      qtl.push_back({marker, 1});
      for (const Index part : {0, 1, 2}) {
        const double effect = effects[part / 2] * unit(part / 2);
        effect_sums_[part * analysis_.design().norms().size() + marker] += effect;
        square_sums_[part * analysis_.design().norms().size() + marker] += effect * effect;
      }
    }
    set_counts_.add(qtl);
    if (!draws_.wants(sweeps_ - options_.burn_in)) return;
    std::vector<double>& numbers = draws_.numbers();
    numbers.insert(numbers.end(),
                   {static_cast<double>(qtl.size()), counts[0], counts[1],
                    prior_.odds[0] / (1 + prior_.odds[0]), prior_.odds[1] / (1 + prior_.odds[1])});
    std::ranges::copy(curves_.variances(ratio(), noise_), std::back_inserter(numbers));
    std::ranges::copy(curves_.covariate_effects(fixed_), std::back_inserter(numbers));
    draws_.end_draw();
  }

  Analysis& analysis_;
  const SweepPlan& plan_;
  const Trait& trait_;
  ChainOptions options_;
  LevelAndSlope curves_;
  const MixedModel& model_;
  MarkerTerms markers_;
  BetaPrior inclusion_;
  std::array<InverseGammaPrior, 2> slabs_;
  InverseGammaPrior noise_prior_;
  Covariance covariance_;
  arma::vec2 axes_{
      1, 1};  ///< its units: by default, the standard deviations of an individual's estimates
  MarkerTerms::Prior prior_{};
  double noise_ = 1;
  arma::vec fixed_;
  Index sweeps_ = 0;
  SetCounts set_counts_;
  std::vector<double> effect_sums_;
  std::vector<double> square_sums_;
  ThinnedDraws draws_;
};

}  // namespace

std::unique_ptr<CurveChain> mixed_chain(Analysis& analysis, const Trait& trait,
                                        const PriorOptions& priors, const ChainOptions& options) {
  return std::make_unique<MixedChain>(analysis, trait, priors, options);
}

}  // namespace winnow
