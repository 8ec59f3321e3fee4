#pragma once

#include "engine/parallel/shard.hpp"

namespace winnow {

/// Consecutive runs of markers that cover them all.
class Partition {
 public:
  /// `starts` ascends from 0 and ends with the number of markers.
  explicit Partition(std::vector<Index> starts) : starts_(std::move(starts)) {}
  static Partition regular(Index markers, Index size);

  Index size() const { return starts_.size() - 1; }
  Index markers() const { return starts_.back(); }
  std::span<const Index> starts() const { return starts_; }
  MarkerRange operator[](Index part) const { return {starts_[part], starts_[part + 1]}; }
  Index part_of(Index marker) const {
    return std::ranges::upper_bound(starts_, marker) - starts_.begin() - 1;
  }

  /// Joins parts until each but the last has at least this many markers.
  Partition joined(Index least) const;
  /// Divides larger parts evenly.
  Partition divided(Index most) const;
  /// From the middle of each part to the middle of the next, so that no boundary is shared.
  Partition staggered() const;

  /// The same parts, counting only `chosen` markers, which ascend. Parts with none vanish.
  Partition restricted(std::span<const Index> chosen) const;
  /// The inverse, for `markers` in all: each marker not chosen joins the part before it.
  Partition extended(std::span<const Index> chosen, Index markers) const;

 private:
  std::vector<Index> starts_;
};

}  // namespace winnow
