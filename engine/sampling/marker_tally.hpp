#pragma once

#include <array>

#include "engine/parallel/job.hpp"
#include "engine/parallel/shard.hpp"

namespace winnow {

/// Estimates for some markers, one array for each: the probability of inclusion, and the first two
/// moments of the effect.
struct MarkerEstimates {
  static constexpr std::array names{"inclusion_sums", "effect_sums", "square_sums"};
  std::array<std::vector<double>, names.size()> arrays;

  struct Pointers {
    double* inclusions;
    double* effects;
    double* squares;
  };
  Pointers pointers() { return {arrays[0].data(), arrays[1].data(), arrays[2].data()}; }

  /// Leaves the values unset.
  void resize(Index markers) {
    for (auto& array : arrays) array.resize(markers);
  }
  void reset(Index markers) {
    for (auto& array : arrays) array.assign(markers, 0);
  }
};

/// Sums of estimates over sweeps. A rank keeps those of its own markers.
class MarkerTally {
 public:
  explicit MarkerTally(const Shard& shard) : shard_(shard) { clear(); }

  void clear() { sums_.reset(shard_.slots()); }
  /// `markers` ascend.
  void add(std::span<const Index> markers, const MarkerEstimates& estimates);

  /// Every marker's summed probability, on every rank.
  std::vector<double> inclusions() const;

  /// Whole on the team's root.
  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  const Shard& shard_;
  MarkerEstimates sums_;
};

}  // namespace winnow
