#pragma once

#include <bit>
#include <ranges>

#include "engine/data/design_algebra.hpp"
#include "engine/data/partition.hpp"
#include "engine/parallel/job.hpp"
#include "engine/random.hpp"

namespace winnow {

/// Informed visits: a sweep visits every included marker, and an excluded one with probability q.
/// Given the visited set, the posterior is the usual one on that set with each marker's prior
/// odds divided by its q. Any move or estimator that uses those odds is therefore exact. A group
/// may stand for a marker.
class VisitRates {
 public:
  /// Starts with q = 1 for all.
  explicit VisitRates(Index markers) : levels_(markers, top_level) {}

  double rate(Index marker) const { return (levels_[marker] + 1.0) / (top_level + 1.0); }

  /// Rates must not change after burn-in.
  static bool is_time_to_learn(Index sweep, Index burn_in) {
    constexpr Index first_lesson = 16;
    return sweep >= first_lesson && sweep <= burn_in &&
           (sweep == burn_in || std::has_single_bit(sweep));
  }
  /// Raises q with a marker's inclusion probability and its region's.
  void learn(std::span<const double> inclusions, Index sweeps, const Partition& regions);

  /// `included` are the markers of the range that have effects.
  void draw(MarkerRange range, const std::ranges::input_range auto& included, Rng& rng,
            std::vector<Index>& visits) {
    dice_.resize(range.size());
    rng.fill(dice_);
    for (const Index marker : included) dice_[marker - range.first] = 0;
    list_visits(range, visits);
  }

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  static constexpr std::uint8_t top_level = 255;

  void list_visits(MarkerRange range, std::vector<Index>& visits);

  std::vector<std::uint8_t> levels_;  ///< q in 256ths, less one: a random byte decides it exactly
  std::vector<std::uint8_t> dice_;
};

}  // namespace winnow
