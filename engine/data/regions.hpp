#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

/// Consecutive runs of markers that cover them all.
class Partition {
 public:
  /// `starts` ascends from 0 and ends with the number of markers.
  explicit Partition(std::vector<Index> starts) : starts_(std::move(starts)) {}

  Index size() const { return starts_.size() - 1; }
  Index markers() const { return starts_.back(); }
  std::span<const Index> starts() const { return starts_; }
  MarkerRange operator[](Index part) const { return {starts_[part], starts_[part + 1]}; }
  Index part_of(Index marker) const {
    return std::ranges::upper_bound(starts_, marker) - starts_.begin() - 1;
  }

 private:
  std::vector<Index> starts_;
};

/// Cuts each chromosome into regions, without looking at the trait, so that markers which could
/// stand in for each other stay together. It maximises the sum, over pairs in the same region, of
/// r^8 - 0.05, where r is their correlation. Collective over the team.
Partition find_regions(const Design& design, Index threads);

}  // namespace winnow
