#pragma once

#include <cmath>

#include "engine/parallel/outcomes.hpp"

namespace winnow {

/// The largest statistic of each permutation, against which an observed one is judged. Statistics
/// are never negative.
class NullDistribution {
 public:
  /// Stands for the statistic of a replicate that failed, and so counts against significance.
  static constexpr double failure = INFINITY;

  NullDistribution() = default;
  explicit NullDistribution(std::vector<double> maxima);
  /// From one entry of each outcome.
  NullDistribution(std::span<const Outcome> outcomes, Index entry);

  /// How many of the largest values of so many replicates lie in the tail of this level. None if
  /// the replicates are too few for it.
  static Index tail_size(double level, Index replicates) {
    return static_cast<Index>(level * static_cast<double>(replicates + 1) * (1 + 1e-12));
  }

  /// By replicate; empty if there were none.
  std::span<const double> maxima() const { return maxima_; }
  Index failed() const { return reaching(failure); }
  /// NaN for NaN.
  double adjusted_p(double statistic) const;
  /// What a statistic must exceed, for a level that has a tail.
  double threshold(double level) const { return falling_[tail_size(level, falling_.size()) - 1]; }
  bool is_significant(double statistic, double level) const {
    return !std::isnan(statistic) && reaching(statistic) < tail_size(level, falling_.size());
  }

 private:
  Index reaching(double statistic) const;

  std::vector<double> maxima_;
  std::vector<double> falling_;
};

}  // namespace winnow
