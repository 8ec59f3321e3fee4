#include "engine/priors/spike_slab.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "engine/sampling/visit_rates.hpp"
#include "kernels/exp.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

/// Odds are computed up to e^600, which no uniform draw can tell from infinity.
constexpr double largest_exponent = 600;

/// Each visited marker's full conditional, with its own effect integrated out.
class Conditionals {
 public:
  void open(const Window& window, const VisitRates& rates, double prior_odds, double slab,
            double residual_variance) {
    window_ = &window;
    residual_variance_ = residual_variance;
    known_until_ = 0;
    const Index count = window.size() + Window::padding;
    for (auto* array : {&null_odds_, &inverse_precision_, &means_, &exponents_, &odds_}) {
      array->resize(std::max(array->size(), count), 1);
    }
    kernels::vectorised([&, prior_odds, slab, size = window.size()] {
      const double* norms = window.norms();
      for (Index at = 0; at < size; ++at) null_odds_[at] = rates.rate(window.markers()[at]);
#pragma omp simd
      for (Index at = 0; at < size; ++at) {
        const double shrinkage = 1 / (1 + slab * norms[at]);
        const double odds = prior_odds * std::sqrt(shrinkage) / null_odds_[at];
        null_odds_[at] = norms[at] > 0 ? odds : 0;
        inverse_precision_[at] = slab * shrinkage;
      }
    });
  }

  /// After a change of any effect.
  void forget() { known_until_ = 0; }

  /// Makes the accessors valid at these positions, and a little beyond: vectors are wider than
  /// most neighbourhoods.
  void require(Positions positions) {
    if (positions.last <= known_until_) return;
    const Index first = std::max(positions.first, known_until_);
    known_until_ = first + round_up(positions.last - first, 16);
    kernels::vectorised([this, first, last = known_until_] {
      const double* scores = window_->scores();
      const double* norms = window_->norms();
      const double* effects = window_->effects();
      const double half_precision = 0.5 / residual_variance_;
#pragma omp simd
      for (Index at = first; at < last; ++at) {
        const double score = scores[at] + norms[at] * effects[at];
        const double mean = score * inverse_precision_[at];
        const double exponent = score * mean * half_precision;
        means_[at] = mean;
        exponents_[at] = exponent;
        odds_[at] = null_odds_[at] *
                    kernels::bounded_exp(exponent < largest_exponent ? exponent : largest_exponent);
      }
    });
  }

  /// Where odds were too large to hold, restores their ratios by scaling all of them down.
  /// Returns the factor; forget() undoes it.
  double rescale(Positions positions) {
    const double top = std::ranges::max(std::span(&exponents_[positions.first], positions.size()));
    if (top <= largest_exponent) return 1;
    for (Index at = positions.first; at < positions.last; ++at) {
      odds_[at] = null_odds_[at] * std::exp(exponents_[at] - top);
    }
    return std::exp(-top);
  }

  double odds(Index position) const { return odds_[position]; }
  double mean(Index position) const { return means_[position]; }
  double variance(Index position) const {
    return residual_variance_ * inverse_precision_[position];
  }

  /// The deviate takes the mean's sign, so swapping alleles mirrors the chain draw for draw.
  double draw_effect(Index position, Rng& rng) const {
    return mean(position) +
           std::copysign(std::sqrt(variance(position)), mean(position)) * rng.normal();
  }

 private:
  const Window* window_ = nullptr;
  double residual_variance_ = 1;
  Index known_until_ = 0;
  std::vector<double> null_odds_;  ///< at a score of zero, divided by the visit rate
  std::vector<double> inverse_precision_;
  std::vector<double> means_;
  std::vector<double> exponents_;
  std::vector<double> odds_;
};

class SpikeSlab final : public GibbsRule {
 public:
  SpikeSlab(const SpikeSlabPrior& prior, const Analysis& analysis)
      : prior_(prior),
        plan_(analysis.plan()),
        regions_(analysis.regions()),
        candidates_(static_cast<double>(analysis.design().usable_markers())),
        rates_(regions_.markers()) {}

  void start(Rng& rng) override {
    slab_ = rng.inverse_gamma(prior_.slab.shape, prior_.slab.scale);
    draw_inclusion_odds(prior_.included, prior_.excluded, rng);
  }

  const Grid& begin_sweep(const SweepContext& context) override {
    context_ = context;
    constexpr Index first_lesson = 16;
    const Index sweep = context.sweep;
    if (informed() && sweep >= first_lesson &&
        (sweep == context.burn_in || (sweep < context.burn_in && std::has_single_bit(sweep)))) {
      rates_.learn(context.tally->inclusions(), sweep, regions_);
    }
    restart_flip_clock();
    return plan_.grid(sweep);
  }

  void choose_visits(MarkerRange range, std::span<const Effect> effects,
                     std::vector<Index>& visits) override {
    if (informed()) return rates_.draw(range, effects, *context_.rng, visits);
    Rule::choose_visits(range, effects, visits);
  }

  void decide(Window& window) override {
    window_ = &window;
    conditionals_.open(window, rates_, inclusion_odds_, slab_, context_.residual_variance);
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood()) {
      conditionals_.require(part);
      if (informed()) {
        credit_vacancies(part, 1);
        relocate(part);
      } else {
        credit_each_alone(part);
      }
      flip_indicators(part);
    }
  }

  EffectEvidence end_sweep(std::span<const Effect> effects) override {
    double squares = 0;
    for (const Effect& effect : effects) squares += effect.value * effect.value;
    included_ = static_cast<double>(effects.size());
    slab_ =
        context_.rng->inverse_gamma(prior_.slab.shape + included_ / 2,
                                    prior_.slab.scale + squares / (2 * context_.residual_variance));
    draw_inclusion_odds(prior_.included + included_, prior_.excluded + candidates_ - included_,
                        *context_.rng);
    return {effects.size(), squares / slab_};
  }

  void record(std::vector<double>& draw) const override {
    draw.insert(draw.end(), {included_, inclusion_odds_ / (1 + inclusion_odds_), slab_});
  }

  void save(Snapshot& snapshot) const override {
    snapshot["slab_variance_ratio"] = {slab_};
    snapshot["inclusion_odds"] = {inclusion_odds_};
    if (informed()) rates_.save(snapshot);
  }

  void load(const Snapshot& snapshot) override {
    slab_ = snapshot.at("slab_variance_ratio").at(0);
    inclusion_odds_ = snapshot.at("inclusion_odds").at(0);
    if (informed()) rates_.load(snapshot);
  }

 private:
  bool informed() const { return plan_.sampler() == Sampler::informed; }
  bool is_included(Index position) const { return window_->effects()[position] != 0; }

  void draw_inclusion_odds(double included, double excluded, Rng& rng) {
    const double numerator = rng.gamma(included);
    inclusion_odds_ = numerator / rng.gamma(excluded);
  }

  void set_effect(Index position, double effect) {
    window_->set_effect(position, effect);
    conditionals_.forget();
  }

  void credit(Index position, double probability) const {
    context_.tally->add(window_->markers()[position], probability, conditionals_.mean(position),
                        conditionals_.variance(position));
  }

  /// The usual Rao-Blackwellised estimator.
  void credit_each_alone(Positions part) const {
    for (Index at = part.first; at < part.last; ++at) {
      credit(at, conditionals_.odds(at) / (1 + conditionals_.odds(at)));
    }
  }

  /// One term of an estimator that averages over positions too: the probability that each excluded
  /// marker is the next one in, given that at most one is. Summed over the present model and each
  /// model with one marker fewer, it is unbiased (docs/model.md). Returns the total odds.
  double credit_vacancies(Positions part, double odds_of_none) const {
    double total = 0;
    for (Index at = part.first; at < part.last; ++at) {
      total += is_included(at) ? 0 : conditionals_.odds(at);
    }
    const double unit = 1 / (odds_of_none + total);
    for (Index at = part.first; at < part.last; ++at) {
      if (!is_included(at)) credit(at, conditionals_.odds(at) * unit);
    }
    return total;
  }

  /// Takes each included marker out, and draws its place among the free ones and its effect.
  void relocate(Positions part) {
    movers_.clear();
    for (Index at = part.first; at < part.last; ++at) {
      if (is_included(at)) movers_.push_back(at);
    }
    Rng& rng = *context_.rng;
    rng.shuffle(std::span(movers_));  // an order that followed positions would not be reversible
    for (Index place : movers_) {
      set_effect(place, 0);
      conditionals_.require(part);
      double left = credit_vacancies(part, conditionals_.rescale(part)) * rng.uniform();
      for (Index at = part.first; at < part.last && left > 0; ++at) {
        if (is_included(at) || conditionals_.odds(at) == 0) continue;
        place = at;
        left -= conditionals_.odds(at);
      }
      set_effect(place, conditionals_.draw_effect(place, rng));
    }
  }

  /// One uniform serves all indicators up to the next that flips: the first at which the chance
  /// that none has flipped falls below it.
  void restart_flip_clock() { flip_clock_ = 1 / context_.rng->uniform(); }

  /// Single-site updates: by Gibbs in the plain sampler, else by Metropolis, which flips more.
  void flip_indicators(Positions part) {
    for (Index at = part.first; at < part.last; ++at) {
      conditionals_.require({at, part.last});
      const bool was_included = is_included(at);
      const double odds = conditionals_.odds(at);
      const double flip_odds = was_included ? 1 / odds : odds;
      flip_clock_ *= informed() ? 1 - flip_odds : 1 / (1 + flip_odds);
      const bool flips = flip_clock_ < 1;
      if (flips) restart_flip_clock();
      if (flips || (was_included && !informed())) {
        set_effect(at, was_included == flips ? 0 : conditionals_.draw_effect(at, *context_.rng));
      }
    }
  }

  SpikeSlabPrior prior_;
  const SweepPlan& plan_;
  const Partition& regions_;
  double candidates_;
  VisitRates rates_;
  double slab_ = 1;
  double inclusion_odds_ = 1;
  double included_ = 0;

  SweepContext context_;
  Window* window_ = nullptr;
  Conditionals conditionals_;
  double flip_clock_ = 1;
  std::vector<Index> movers_;
};

}  // namespace

SpikeSlabPrior SpikeSlabPrior::default_for(const Design& design) {
  const auto markers = static_cast<double>(design.usable_markers());
  const double markers_per_qtl = markers / std::min(10.0, markers / 2);
  const double total_variance = std::accumulate(design.norms().begin(), design.norms().end(), 0.0) /
                                static_cast<double>(design.covariates().degrees_of_freedom());
  return {
      .slab = {2, markers_per_qtl / total_variance}, .included = 1, .excluded = markers_per_qtl};
}

std::vector<std::string> spike_slab_parameter_names() {
  return {"n_included", "inclusion_probability", "slab_variance_ratio"};
}

std::unique_ptr<GibbsRule> make_spike_slab(const SpikeSlabPrior& prior, const Analysis& analysis) {
  return std::make_unique<SpikeSlab>(prior, analysis);
}

}  // namespace winnow
