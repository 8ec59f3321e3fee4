#include "engine/priors/spike_slab_sampler.hpp"
#include "engine/sampling/collapsed_slab.hpp"
#include "engine/sampling/sweep_guide.hpp"

namespace winnow {
namespace {

/// Visits mostly the markers that were likely in burn-in, and moves a neighbourhood at a time.
class InformedSpikeSlab final : public SpikeSlabSampler {
 public:
  InformedSpikeSlab(const PriorOptions& options, Analysis& analysis)
      : SpikeSlabSampler(options, analysis), guide_(analysis.regions()) {}

  const Grid& begin_sweep(const SweepContext& context) override {
    if (SweepGuide::is_time_to_learn(context.sweep, context.burn_in))
      guide_.learn(context.sweep, context.burn_in, context.tally->inclusions(), *context.algebra);
    moves_.prepare(1, slab(), context.residual_variance);
    return SpikeSlabSampler::begin_sweep(context);
  }

  void choose_visits(MarkerRange range, std::span<const Effect> effects,
                     std::vector<Index>& visits) override {
    guide_.rates.draw(range, effects | std::views::transform(&Effect::marker), *context().rng,
                      visits);
  }

  void decide(Window& window) override {
    open(window);
    for (Index at = 0; at < window.size(); ++at)
      prior_odds_[at] /= guide_.rates.rate(window.markers()[at]);
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood())
      moves_.move(candidates_in(window, part), *context().rng);
    context().tally->add(window.markers(), estimates_);
  }

  std::span<const MarkerSet> extra_sets() const override {
    return guide_.proxies.sets(context().sweep);
  }

  /// Its estimates are not tallied: the windows have covered every marker once.
  void decide_set(Window& window) override {
    open(window);
    moves_.relocate(candidates_in(window, window.next_neighbourhood()), *context().rng);
  }

  void save(Snapshot& snapshot) const override {
    SpikeSlabSampler::save(snapshot);
    guide_.save(snapshot);
  }

  void load(const Snapshot& snapshot) override {
    SpikeSlabSampler::load(snapshot);
    guide_.load(snapshot);
  }

 private:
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

  SweepGuide guide_;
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
