#include "engine/sampling/set_counts.hpp"

namespace winnow {

SetCounts::SetCounts(Analysis& analysis, bool of_regions, bool of_groups)
    : regions_(of_regions ? &analysis.regions() : nullptr),
      group_of_(of_groups ? analysis.group_of() : std::span<const Index>{}),
      region_counts_(of_regions ? regions_->size() : 0),
      group_counts_(of_groups ? analysis.groups() : 0) {}

void SetCounts::add(std::span<const Effect> qtl) {
  groups_hit_.clear();
  Index counted_until = 0;
  for (const Effect& effect : qtl) {
    if (!group_of_.empty() &&
        (groups_hit_.empty() || groups_hit_.back() != group_of_[effect.marker]))
      groups_hit_.push_back(group_of_[effect.marker]);
    if (regions_ == nullptr || effect.marker < counted_until) continue;
    const Index region = regions_->part_of(effect.marker);
    ++region_counts_[region];
    counted_until = (*regions_)[region].last;
  }
  std::ranges::sort(groups_hit_);
  for (const Index group : std::span(groups_hit_.begin(), std::ranges::unique(groups_hit_).begin()))
    ++group_counts_[group];
}

void SetCounts::save(Snapshot& snapshot) const {
  snapshot["region_counts"].assign_range(region_counts_);
  snapshot["group_counts"].assign_range(group_counts_);
}

void SetCounts::report(Snapshot& findings) const {
  save(findings);
  findings["group_of"].assign_range(group_of_);
}

void SetCounts::load(const Snapshot& snapshot) {
  std::ranges::copy(snapshot.at("region_counts"), region_counts_.begin());
  std::ranges::copy(snapshot.at("group_counts"), group_counts_.begin());
}

}  // namespace winnow
