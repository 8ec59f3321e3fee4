#pragma once

#include "engine/priors/model.hpp"

namespace winnow {

/// An effect is zero, or with probability pi is N(0, slab * residual variance).
struct SpikeSlabPrior {
  SpikeSlabPrior(const PriorOptions& options, const Design& design);

  BetaPrior inclusion;
  InverseGammaPrior slab;
};

std::unique_ptr<GibbsRule> make_spike_slab_sampler(const PriorOptions& options, Analysis& analysis);
/// For several traits, or a logistic likelihood.
std::unique_ptr<GroupRule> make_joint_spike_slab(const GroupProblem& problem);
std::unique_ptr<VariationalRule> make_spike_slab_approximation(const PriorOptions& options,
                                                               Analysis& analysis,
                                                               double ridge_ratio);

}  // namespace winnow
