#include "engine/sampling/sweep_guide.hpp"

namespace winnow {

void SweepGuide::learn(Index sweep, Index burn_in, std::span<const double> inclusions,
                       DesignAlgebra& algebra) {
  constexpr Index near = 32;  // markers; so close, one of the grids has both in a neighbourhood
  if (VisitRates::is_time_to_learn(sweep, burn_in)) rates.learn(inclusions, sweep, regions_);
  if (ProxySets::is_time_to_learn(sweep, burn_in))
    proxies.learn(likely_leads(inclusions, sweep, regions_), near, algebra);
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
