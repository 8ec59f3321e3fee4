#pragma once

#include "engine/parallel/shard.hpp"

namespace winnow {

/// Sums over sweeps of each marker's conditional probability of inclusion and the first two
/// moments of its effect. A rank keeps those of its own markers.
class MarkerTally {
 public:
  static constexpr Index width = 3;

  explicit MarkerTally(const Shard& shard) : shard_(shard), sums_(shard.slots() * width) {}

  /// `mean` and `variance` are the effect's, given that the marker is included.
  void add(Index marker, double probability, double mean, double variance) {
    if (!shard_.owns(marker)) return;
    double* sums = &sums_[shard_.slot(marker) * width];
    sums[0] += probability;
    sums[1] += probability * mean;
    sums[2] += probability * (mean * mean + variance);
  }

  void clear() { std::ranges::fill(sums_, 0); }

  /// Every marker's summed probability, on every rank.
  std::vector<double> inclusions() const {
    std::vector<double> all(shard_.markers());
    for (Index slot = 0; slot * width < sums_.size(); ++slot) {
      all[shard_.marker(slot)] = sums_[slot * width];
    }
    shard_.team().sum(all);
    return all;
  }

  /// Every marker's sums, on the team's root.
  std::vector<double> gather() const { return shard_.gather(sums_, width); }
  void load(std::span<const double> gathered) { sums_ = shard_.own_part(gathered, width); }

 private:
  const Shard& shard_;
  std::vector<double> sums_;
};

}  // namespace winnow
