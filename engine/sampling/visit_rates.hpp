#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/data/partition.hpp"
#include "engine/parallel/job.hpp"
#include "engine/random.hpp"

namespace winnow {

/// Informed visits: a sweep visits every included marker, and an excluded one with probability q.
/// Given the visited set, the posterior is the usual one on that set with each marker's prior
/// odds divided by its q. Any move or estimator that uses those odds is therefore exact.
class VisitRates {
 public:
  /// Starts with q = 1 for all.
  explicit VisitRates(Index markers) : levels_(markers, top_level) {}

  double rate(Index marker) const { return (levels_[marker] + 1.0) / (top_level + 1.0); }

  /// Raises q with a marker's inclusion probability and its region's. Rates must not
  /// change after burn-in.
  void learn(std::span<const double> inclusions, Index sweeps, const Partition& regions);

  void draw(MarkerRange range, std::span<const Effect> included, Rng& rng,
            std::vector<Index>& visits);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  static constexpr std::uint8_t top_level = 255;

  std::vector<std::uint8_t> levels_;  ///< q in 256ths, less one: a random byte decides it exactly
  std::vector<std::uint8_t> dice_;
};

}  // namespace winnow
