#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/data/partition.hpp"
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
};

/// Mean-field variational Bayes gives a QTL wholly to one of its linked markers. This shares each
/// likely marker's probability and effect among it and its proxies, by the odds that each would
/// have in its place. Returns the regions' probabilities of holding an effect. Collective over the
/// team.
std::vector<double> share_among_proxies(DesignAlgebra& algebra, Residual& residual,
                                        const SlabWeights& weights, const Partition& regions,
                                        std::span<double> effects, std::span<double> inclusions);

}  // namespace winnow
