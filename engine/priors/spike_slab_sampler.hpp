#pragma once

#include "engine/priors/spike_slab.hpp"

namespace winnow {

/// What the two samplers of one trait share: the hyperparameters.
class SpikeSlabSampler : public GibbsRule {
 public:
  SpikeSlabSampler(const PriorOptions& options, Analysis& analysis);

  void start(Rng& rng) final;
  const Grid& begin_sweep(const SweepContext& context) override;
  Evidence end_sweep(std::span<const Effect> effects) final;
  void record(std::vector<double>& draw) const final;
  void save(Snapshot& snapshot) const override;
  void load(const Snapshot& snapshot) override;

 protected:
  const SweepContext& context() const { return context_; }
  /// Its variance over the residual's.
  double slab() const { return slab_; }
  double inclusion_odds() const { return inclusion_odds_; }

 private:
  SpikeSlabPrior prior_;
  const SweepPlan& plan_;
  double candidates_;
  double slab_ = 1;
  double inclusion_odds_ = 1;
  double included_ = 0;
  SweepContext context_;
};

std::unique_ptr<GibbsRule> make_plain_spike_slab(const PriorOptions& options, Analysis& analysis);
std::unique_ptr<GibbsRule> make_informed_spike_slab(const PriorOptions& options,
                                                    Analysis& analysis);

}  // namespace winnow
