#pragma once

#include "engine/data/partition.hpp"
#include "engine/data/proxies.hpp"
#include "engine/parallel/job.hpp"

namespace winnow {

/// Likely QTL with their distant proxies, as an unmapped or misplaced marker is. Without a move
/// between them, every chain would keep whichever it met first. Must not change after burn-in.
class ProxySets {
 public:
  std::span<const MarkerSet> sets() const { return sets_; }

  /// `inclusions` are summed over `sweeps`.
  void learn(std::span<const double> inclusions, Index sweeps, const Partition& regions,
             DesignAlgebra& algebra);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  std::vector<MarkerSet> sets_;
};

}  // namespace winnow
