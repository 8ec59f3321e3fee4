#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/data/partition.hpp"
#include "engine/fitting/analysis.hpp"
#include "kernels/elementary.hpp"

namespace winnow {

/// A marker with the fit f has the mean f * gain if included, and the log odds
/// offset + f^2 * gain * half_precision.
struct SlabWeights {
  double slab_precision;
  double half_precision;
  double base;

  double gain(double norm) const { return 1 / (norm + slab_precision); }
  double offset(double gain) const { return base + kernels::positive_log(gain) / 2; }
  /// That mean's size, in standard deviations.
  double statistic(double fit, double norm) const {
    return std::abs(fit) * std::sqrt(2 * half_precision * gain(norm));
  }
};

/// Mean-field variational Bayes gives a QTL wholly to one of its linked markers. This shares each
/// likely marker's "inclusions" and "effects" among it and its proxies, by the odds that each would
/// have in its place. It adds the "region_pips" and "group_pips" of holding an effect, and the
/// "statistics": the largest that each marker has, in its own place or another's. Collective over
/// the team.
void share_among_proxies(DesignAlgebra& algebra, Residual& residual, const SlabWeights& weights,
                         Analysis& analysis, Snapshot& findings);

}  // namespace winnow
