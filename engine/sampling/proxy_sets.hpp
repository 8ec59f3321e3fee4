#pragma once

#include "engine/data/partition.hpp"
#include "engine/data/proxies.hpp"
#include "engine/parallel/job.hpp"

namespace winnow {

/// Likely QTL with their proxies. Without a move between them, every chain would keep whichever it
/// met first. Must not change after burn-in.
class ProxySets {
 public:
  static bool is_time_to_learn(Index sweep, Index burn_in) {
    return sweep > 0 && (sweep == burn_in / 8 || sweep == burn_in / 2);
  }
  /// They are visited in every fifth sweep.
  std::span<const MarkerSet> sets(Index sweep) const {
    return std::span(sets_).first(sweep % 5 == 0 ? sets_.size() : 0);
  }

  /// Adds those of each lead's sets that reach further from it than `near` markers.
  void learn(std::span<const Index> leads, Index near, DesignAlgebra& algebra);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  std::vector<MarkerSet> sets_;
};

/// The markers of at most so many of the greatest `strengths`, in map order.
std::vector<Index> strongest_leads(std::vector<Effect> strengths, Index most);

/// The best marker of each region that is likely to hold a QTL. `inclusions` are summed over
/// `sweeps`.
std::vector<Index> likely_leads(std::span<const double> inclusions, Index sweeps,
                                const Partition& regions);

}  // namespace winnow
