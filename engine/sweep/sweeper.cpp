#include "engine/sweep/sweeper.hpp"

#include <numeric>

#include "kernels/instruction_set.hpp"

namespace winnow {

void Rule::choose_visits(MarkerRange range, std::span<const Effect> /*effects*/,
                         std::vector<Index>& visits) {
  visits.resize(range.size());
  kernels::vectorised([&] { std::iota(visits.begin(), visits.end(), range.first); });
}

void Sweeper::sweep(const Grid& grid, Rule& rule, std::vector<Effect>& effects,
                    Residual& residual) {
  Window& window = windows_.at(&grid);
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

  for (const MarkerSet& set : rule.extra_sets()) {
    const auto in_set = [&](const Effect& effect) {
      return std::ranges::binary_search(set, effect.marker);
    };
    previous_.clear();
    std::ranges::copy_if(effects, std::back_inserter(previous_), in_set);
    if (previous_.empty()) continue;
    window.open_set(set, previous_, residual);
    rule.decide_set(window);
    std::erase_if(effects, in_set);
    const auto others = std::ssize(effects);
    window.close(effects);
    std::ranges::inplace_merge(effects, effects.begin() + others, {}, &Effect::marker);
  }
  window.finish(residual);
}

}  // namespace winnow
