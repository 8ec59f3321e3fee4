#pragma once

#include <cstdint>

#include "engine/parallel/job.hpp"

namespace winnow {

struct ChainOptions {
  std::uint64_t seed = 1;
  Index chain = 0;
  Index burn_in = 0;
  bool tracks_genetic_values = true;
};

/// A Markov chain, whose steps are sweeps.
class ChainJob : public Job {
 public:
  /// For one of its traits: sums over the kept sweeps (the MarkerTallies', one after another, the
  /// SetCounts', and the Moments "genetic" and "random"), and "draws" of the prior's parameters and
  /// then the likelihood's, one draw after another. If they `are_final`, it may add "effect_draws":
  /// for each, the number of effects, and then each one's marker and value. Collective over the
  /// team, and whole on its root.
  virtual Snapshot findings(Index response, bool are_final) const = 0;
};

}  // namespace winnow
