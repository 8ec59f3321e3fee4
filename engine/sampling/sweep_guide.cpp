#include "engine/sampling/sweep_guide.hpp"

#include <bit>

namespace winnow {

void SweepGuide::learn(Index sweep, Index burn_in, std::span<const double> inclusions,
                       DesignAlgebra& algebra) {
  constexpr Index first_lesson = 16;
  if (sweep > burn_in) return;
  if (sweep >= first_lesson && (sweep == burn_in || std::has_single_bit(sweep)))
    rates.learn(inclusions, sweep, regions_);
  if (ProxySets::is_time_to_learn(sweep, burn_in))
    proxies.learn(likely_leads(inclusions, sweep, regions_), near_, algebra);
}

void SweepGuide::save(Snapshot& snapshot) const {
  rates.save(snapshot);
  proxies.save(snapshot);
}

void SweepGuide::load(const Snapshot& snapshot) {
  rates.load(snapshot);
  proxies.load(snapshot);
}

}  // namespace winnow
