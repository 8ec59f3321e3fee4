#include "engine/sampling/visit_rates.hpp"

#include <numeric>

namespace winnow {

void VisitRates::learn(std::span<const double> inclusions, Index sweeps, const Partition& regions) {
  for (Index part = 0; part < regions.size(); ++part) {
    const MarkerRange range = regions[part];
    const std::span own = inclusions.subspan(range.first, range.size());
    const double shared =
        std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size() * sweeps);
    for (Index marker = range.first; marker < range.last; ++marker) {
      const double pip = inclusions[marker] / static_cast<double>(sweeps);
      const double rate = 0.01 + 10 * pip + 3 * shared;
      levels_[marker] = static_cast<std::uint8_t>(std::min(256 * rate, 255.0));
    }
  }
}

void VisitRates::draw(MarkerRange range, std::span<const Effect> included, Rng& rng,
                      std::vector<Index>& visits) {
  dice_.resize(range.size());
  rng.fill(dice_);
  for (const Effect& effect : included) dice_[effect.marker - range.first] = 0;
  visits.resize(range.size());
  Index* next = visits.data();
  for (Index at = 0; at < range.size(); ++at) {
    *next = range.first + at;
    next += dice_[at] <= levels_[range.first + at] ? 1 : 0;
  }
  visits.resize(next - visits.data());
}

void VisitRates::save(Snapshot& snapshot) const { snapshot["visit_levels"].assign_range(levels_); }

void VisitRates::load(const Snapshot& snapshot) {
  const auto& levels = snapshot.at("visit_levels");
  levels_.assign_range(levels);
}

}  // namespace winnow
