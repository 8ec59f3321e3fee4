#include "engine/priors/spike_slab_sampler.hpp"

namespace winnow {

SpikeSlabSampler::SpikeSlabSampler(const PriorOptions& options, Analysis& analysis)
    : prior_(options, analysis.design()),
      plan_(analysis.plan()),
      candidates_(static_cast<double>(analysis.design().contenders())) {}

void SpikeSlabSampler::start(Rng& rng) {
  slab_ = prior_.slab.draw({}, rng);
  inclusion_odds_ = prior_.inclusion.draw_odds(0, 0, rng);
}

const Grid& SpikeSlabSampler::begin_sweep(const SweepContext& context) {
  context_ = context;
  return plan_.grid(context.sweep);
}

Evidence SpikeSlabSampler::end_sweep(std::span<const Effect> effects) {
  double squares = 0;
  for (const Effect& effect : effects) squares += effect.value * effect.value;
  included_ = static_cast<double>(effects.size());
  const Evidence of_slab{included_, squares / context_.residual_variance};
  const double excluded = candidates_ - included_;
  Rng& rng = *context_.rng;
  if (plan_.sampler() == Sampler::informed) {
    slab_ = prior_.slab.redraw(slab_, of_slab, rng);
    inclusion_odds_ = prior_.inclusion.redraw_odds(inclusion_odds_, included_, excluded, rng);
  } else {
    slab_ = prior_.slab.draw(of_slab, rng);
    inclusion_odds_ = prior_.inclusion.draw_odds(included_, excluded, rng);
  }
  return {included_, squares / slab_};
}

void SpikeSlabSampler::record(std::vector<double>& draw) const {
  draw.insert(draw.end(), {included_, inclusion_odds_ / (1 + inclusion_odds_), slab_});
}

void SpikeSlabSampler::save(Snapshot& snapshot) const {
  snapshot["slab_variance_ratio"] = {slab_};
  snapshot["inclusion_odds"] = {inclusion_odds_};
}

void SpikeSlabSampler::load(const Snapshot& snapshot) {
  slab_ = snapshot.at("slab_variance_ratio").at(0);
  inclusion_odds_ = snapshot.at("inclusion_odds").at(0);
}

std::unique_ptr<GibbsRule> make_spike_slab_sampler(const PriorOptions& options,
                                                   Analysis& analysis) {
  const bool is_plain = analysis.sampler() == Sampler::plain;
  return (is_plain ? make_plain_spike_slab : make_informed_spike_slab)(options, analysis);
}

}  // namespace winnow
