#pragma once

#include <array>

#include "engine/data/design.hpp"
#include "engine/parallel/job.hpp"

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

    /// A probability of inclusion, with the effect's mean and variance in that case.
    void add(Index at, double probability, double mean, double variance) const {
      inclusions[at] += probability;
      effects[at] += probability * mean;
      squares[at] += probability * (mean * mean + variance);
    }
  };
  Pointers pointers(Index first = 0) {
    return {arrays[0].data() + first, arrays[1].data() + first, arrays[2].data() + first};
  }

  /// Leaves the values unset.
  void resize(Index markers) {
    for (auto& array : arrays) array.resize(markers);
  }
  void reset(Index markers) {
    for (auto& array : arrays) array.assign(markers, 0);
  }
};

/// Sums of estimates over sweeps. Each rank of a team keeps those of some markers.
class MarkerTally {
 public:
  explicit MarkerTally(const Genotypes& genotypes)
      : shard_(genotypes.shard.markers(), genotypes.grid.value_or(genotypes.shard.team())) {
    clear();
  }

  void clear() { sums_.reset(shard_.slots()); }
  /// Visits the runs of `markers`, which ascend, that this rank keeps, with their sums from the
  /// run's first marker on.
  template <class Visit>
  void for_each_own_run(std::span<const Index> markers, Visit visit) {
    shard_.for_each_run(markers, [&](const Shard::Run& run) {
      if (run.owner == shard_.team().rank() && run.count > 0)
        visit(run, sums_.pointers(markers[run.first] - run.slot_offset));
    });
  }
  void add(std::span<const Index> markers, const MarkerEstimates& estimates);

  /// Every marker's summed probability, on every rank.
  std::vector<double> inclusions() const;

  /// Whole on the team's root.
  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  Shard shard_;
  MarkerEstimates sums_;
};

}  // namespace winnow
