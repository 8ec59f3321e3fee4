#include "engine/sweep/sweeper.hpp"

#include <numeric>

#include "kernels/instruction_set.hpp"

namespace winnow {

void Rule::choose_visits(MarkerRange range, std::span<const Effect> /*effects*/,
                         std::vector<Index>& visits) {
  visits.resize(range.size());
  kernels::vectorised([&] { std::ranges::iota(visits, range.first); });
}

void Sweeper::sweep(const Grid& grid, Rule& rule, std::vector<Effect>& effects,
                    Residual& residual) {
  Window& window = windows_.at(&grid);
  algebra_.divide(residual);
  previous_.swap(effects);
  effects.clear();
  auto next = previous_.begin();
  for (Index index = 0; index < grid.windows.size(); ++index) {
    const MarkerRange range = grid.windows[index];
    const auto first = next;
    const auto limit = first + std::min<std::ptrdiff_t>(std::ssize(range), previous_.end() - first);
    next = std::ranges::lower_bound(first, limit, range.last, {}, &Effect::marker);
    rule.choose_visits(range, {first, next}, visits_);
    if (visits_.empty()) continue;
    window.open(range, visits_, {first, next}, residual);
    rule.decide(window);
    window.close(effects);
  }

  for (const MarkerSet& set : rule.extra_sets()) decide_set(set, rule, window, effects, residual);
  window.finish(residual);
  algebra_.reunite(residual);
}

void Sweeper::decide_set(const MarkerSet& set, Rule& rule, Window& window,
                         std::vector<Effect>& effects, Residual& residual) {
  const auto first = std::ranges::lower_bound(effects, set.front(), {}, &Effect::marker);
  const auto last = std::ranges::upper_bound(first, effects.end(), set.back(), {}, &Effect::marker);
  previous_.clear();
  others_.clear();
  std::partition_copy(
      first, last, std::back_inserter(previous_), std::back_inserter(others_),
      [&](const Effect& effect) { return std::ranges::binary_search(set, effect.marker); });
  if (previous_.empty()) return;
  window.open_set(set, previous_, residual);
  rule.decide_set(window);
  previous_.clear();
  window.close(previous_);
  std::ranges::merge(previous_, others_, first, {}, &Effect::marker, &Effect::marker);
}

}  // namespace winnow
