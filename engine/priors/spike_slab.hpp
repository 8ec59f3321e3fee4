#pragma once

#include "engine/sampling/analysis.hpp"
#include "engine/sampling/gibbs_rule.hpp"

namespace winnow {

/// An effect is zero, or with probability pi is N(0, slab * residual variance).
struct SpikeSlabPrior {
  InverseGammaPrior slab;
  double included = 1;  ///< pi ~ Beta(included, excluded)
  double excluded = 1;

  /// About ten QTL that explain half the variance, both held weakly.
  static SpikeSlabPrior default_for(const Design& design);
};

std::vector<std::string> spike_slab_parameter_names();

std::unique_ptr<GibbsRule> make_spike_slab(const SpikeSlabPrior& prior, const Analysis& analysis);

}  // namespace winnow
