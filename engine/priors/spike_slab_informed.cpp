#include <bit>

#include "engine/priors/spike_slab_sampler.hpp"
#include "engine/sampling/collapsed_slab.hpp"
#include "engine/sampling/proxy_sets.hpp"
#include "engine/sampling/visit_rates.hpp"

namespace winnow {
namespace {

/// Visits mostly the markers that were likely in burn-in, and moves a neighbourhood at a time.
class InformedSpikeSlab final : public SpikeSlabSampler {
 public:
  InformedSpikeSlab(const PriorOptions& options, Analysis& analysis)
      : SpikeSlabSampler(options, analysis),
        regions_(analysis.regions()),
        rates_(regions_.markers()) {}

  const Grid& begin_sweep(const SweepContext& context) override {
    if (context.sweep <= context.burn_in) learn(context);
    moves_.prepare(1, slab(), context.residual_variance);
    return SpikeSlabSampler::begin_sweep(context);
  }

  void choose_visits(MarkerRange range, std::span<const Effect> effects,
                     std::vector<Index>& visits) override {
    rates_.draw(range, effects, *context().rng, visits);
  }

  void decide(Window& window) override {
    open(window);
    for (Index at = 0; at < window.size(); ++at)
      prior_odds_[at] /= rates_.rate(window.markers()[at]);
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood())
      moves_.move(candidates_in(window, part), *context().rng);
    context().tally->add(window.markers(), estimates_);
  }

  std::span<const MarkerSet> extra_sets() const override { return proxies_.sets(context().sweep); }

  /// Its estimates are not tallied: the windows have covered every marker once.
  void decide_set(Window& window) override {
    open(window);
    moves_.relocate(candidates_in(window, window.next_neighbourhood()), *context().rng);
  }

  void save(Snapshot& snapshot) const override {
    SpikeSlabSampler::save(snapshot);
    rates_.save(snapshot);
    proxies_.save(snapshot);
  }

  void load(const Snapshot& snapshot) override {
    SpikeSlabSampler::load(snapshot);
    rates_.load(snapshot);
    proxies_.load(snapshot);
  }

 private:
  void learn(const SweepContext& context) {
    constexpr Index first_lesson = 16;
    const Index sweep = context.sweep;
    if (sweep >= first_lesson && (sweep == context.burn_in || std::has_single_bit(sweep)))
      rates_.learn(context.tally->inclusions(), sweep, regions_);
    if (ProxySets::is_time_to_learn(sweep, context.burn_in)) {
      constexpr Index near = 32;  // markers; so close, one of the grids has both in a neighbourhood
      proxies_.learn(likely_leads(context.tally->inclusions(), sweep, regions_), near,
                     *context.algebra);
    }
  }

  void open(const Window& window) {
    estimates_.reset(window.size());
    prior_odds_.resize(window.size());
    for (Index at = 0; at < window.size(); ++at)
      prior_odds_[at] = window.norms()[at] > 0 ? inclusion_odds() : 0;
  }

  CollapsedSlab::Candidates candidates_in(Window& window, Positions part) {
    const Index first = part.first;
    return {.size = part.size(),
            .norms = window.norms() + first,
            .prior_odds = &prior_odds_[first],
            .scores = window.scores() + first,
            .effects = window.effects() + first,
            .gram_row = [&window, first](Index at) { return window.gram_row(first + at); },
            .set_effects =
                [&window, first](Index at, std::span<const double> effects) {
                  window.set_effect(first + at, effects[0]);
                },
            .credit = estimates_.pointers(first)};
  }

  const Partition& regions_;
  VisitRates rates_;
  ProxySets proxies_;
  CollapsedSlab moves_;
  std::vector<double> prior_odds_;
  MarkerEstimates estimates_;
};

}  // namespace

std::unique_ptr<GibbsRule> make_informed_spike_slab(const PriorOptions& options,
                                                    Analysis& analysis) {
  return std::make_unique<InformedSpikeSlab>(options, analysis);
}

}  // namespace winnow
