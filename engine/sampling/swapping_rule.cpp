#include "engine/sampling/swapping_rule.hpp"

namespace winnow {

SwappingRule::SwappingRule(Analysis& analysis, Tails tails)
    : grid_(analysis.full_grid()),
      swaps_(tails == Tails::heavy && analysis.sampler() == Sampler::informed) {}

const Grid& SwappingRule::begin_sweep(const SweepContext& context) {
  context_ = context;
  return grid_;
}

void SwappingRule::decide_set(Window& window) {
  constexpr Index most_offers = 32;
  window.next_neighbourhood();
  const double* effects = window.effects();
  const double* scores = window.scores();
  const double* norms = window.norms();
  // The largest effect stays the largest, so an offer is as likely as its reverse.
  Index from = std::ranges::max_element(effects, effects + window.size(), {},
                                        [](double effect) { return std::abs(effect); }) -
               effects;
  for (Index offer = std::min(window.size(), most_offers); offer > 0; --offer) {
    const Index to = rng().below(window.size());
    if (to == from) continue;
    const double product = window.gram_row(from)[to];
    const double sign = product < 0 ? -1 : 1;
    const double here = sign * effects[to] - effects[from];
    const double there = sign * effects[from] - effects[to];
    const double gain = here * (scores[from] - here * norms[from] / 2) +
                        there * (scores[to] - there * norms[to] / 2) - here * there * product;
    if (gain < -residual_variance() * rng().exponential()) continue;
    const double moved = effects[from];
    window.set_effect(from, sign * effects[to]);
    window.set_effect(to, sign * moved);
    swap(window.markers()[from], window.markers()[to]);
    from = to;
  }
}

Evidence SwappingRule::end_sweep(std::span<const Effect> effects) {
  if (swaps_ && ProxySets::is_time_to_learn(context_.sweep, context_.burn_in)) {
    proxies_.learn(strongest_markers(effects), 0, *context_.algebra);
  }
  return draw_hyperparameters(effects);
}

std::vector<Index> SwappingRule::strongest_markers(std::span<const Effect> effects) const {
  constexpr double least_squared_z = 12;  // smaller effects come and go by themselves
  const std::span norms = context_.algebra->design().norms();
  std::vector<Effect> strengths;
  for (const auto& [marker, effect] : effects) {
    const double squared_z = effect * effect * norms[marker] / residual_variance();
    if (squared_z > least_squared_z) strengths.push_back({marker, squared_z});
  }
  // More would take longer than the sweep.
  return strongest_leads(std::move(strengths), 16 + norms.size() / 128);
}

}  // namespace winnow
