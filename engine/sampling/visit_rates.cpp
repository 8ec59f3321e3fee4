#include "engine/sampling/visit_rates.hpp"

#include <cstring>
#include <numeric>

#include "kernels/indexing.hpp"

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

void VisitRates::list_visits(MarkerRange range, std::vector<Index>& visits) {
  kernels::for_each(range.size(), [dice = dice_.data(), levels = &levels_[range.first]](Index at) {
    dice[at] = dice[at] <= levels[at] ? 1 : 0;
  });
  constexpr Index word_bits = 64;
  dice_.resize(round_up(range.size(), word_bits));
  visits.clear();
  for (Index first = 0; first < range.size(); first += word_bits) {
    std::uint64_t bits = 0;
    for (Index byte = 0; byte < word_bits; byte += 8) {
      std::uint64_t flags = 0;
      std::memcpy(&flags, &dice_[first + byte], 8);
      bits |= (flags * 0x0102040810204080 >> 56) << byte;  // gathers the bytes' lowest bits
    }
    for (; bits != 0; bits &= bits - 1)
      visits.push_back(range.first + first + std::countr_zero(bits));
  }
}

void VisitRates::save(Snapshot& snapshot) const { snapshot["visit_levels"].assign_range(levels_); }

void VisitRates::load(const Snapshot& snapshot) {
  const auto& levels = snapshot.at("visit_levels");
  levels_.assign_range(levels);
}

}  // namespace winnow
