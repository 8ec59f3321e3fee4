#pragma once

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/regression/least_squares.hpp"

namespace winnow {

struct SplitTest {
  double unit;  ///< the marker or the region
  double log10_p = 0;
  double effect = NAN;
  double sd = NAN;
};

/// Least squares on a few markers, for the half of a split that did not choose them. Where some
/// markers determine each other on this half, the effect of none can be told, and they keep a p
/// of 1.
class SecondHalf {
 public:
  /// `markers` ascend. Collective over the team.
  SecondHalf(const Genotypes& genotypes, std::vector<Index> markers, const Trait& half);

  /// By t tests. `chosen` are among the markers.
  std::vector<SplitTest> test_markers(std::span<const Index> chosen) const;
  /// By F tests, for every region that holds one of the markers.
  std::vector<SplitTest> test_regions(const Partition& regions) const;

 private:
  /// That the effects at these positions of the model are all zero.
  double log10_p_of(std::span<const Index> positions) const;

  std::vector<Index> markers_;
  Gathered gathered_;
  double scale_;
  Regressors regressors_;
  LeastSquares fit_;
  // By position in the model:
  std::vector<Effect> effects_;
  std::vector<std::vector<Index>> aliases_;  ///< the markers left out that it helps to determine
  double df_;
  double squares_;
};

}  // namespace winnow
