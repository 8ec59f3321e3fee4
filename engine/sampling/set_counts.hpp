#pragma once

#include "engine/data/residual.hpp"
#include "engine/fitting/analysis.hpp"

namespace winnow {

/// In how many sweeps each region, and each group, holds a QTL.
class SetCounts {
 public:
  /// Counts nothing that it is not asked for.
  SetCounts(Analysis& analysis, bool of_regions, bool of_groups);

  /// The markers ascend.
  void add(std::span<const Effect> qtl);
  /// As "region_counts" and "group_counts"; the findings also have the markers' "group_of".
  void save(Snapshot& snapshot) const;
  void report(Snapshot& findings) const;
  void load(const Snapshot& snapshot);

 private:
  const Partition* regions_;
  std::span<const Index> group_of_;
  std::vector<std::uint32_t> region_counts_;
  std::vector<std::uint32_t> group_counts_;
  std::vector<Index> groups_hit_;
};

}  // namespace winnow
