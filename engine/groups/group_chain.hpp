#pragma once

#include "engine/fitting/analysis.hpp"
#include "engine/groups/group_sampler.hpp"
#include "engine/sampling/chain_job.hpp"
#include "engine/sampling/set_counts.hpp"
#include "engine/sampling/thinned_draws.hpp"

namespace winnow {

/// What the jobs of one fit by a GroupSampler share.
struct GroupTask {
  Analyses& analyses;
  const GroupLayout& layout;
  std::span<const Trait> traits;
  const Model& model;
  const PriorOptions& priors;
  GroupSampler::Options options;

  GroupSampler sampler() const { return {layout, traits, model, priors, options}; }
  DesignAlgebra& algebra(Index worker) const { return analyses[0].sweeper(worker).algebra(); }
};

/// One chain of a GroupSampler, and what is gathered from it after burn-in.
class GroupChain final : public ChainJob {
 public:
  /// `tuned` is what a GroupTuner has found, if one has run.
  GroupChain(const GroupTask& task, const ChainOptions& options, std::span<const double> tuned);

  Index steps_done() const override { return sampler_.sweeps(); }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;
  Snapshot findings(Index response, bool are_final) const override;

 private:
  void add_to_sums();
  void keep_parameters(RandomPool& random);
  void keep_effects();
  std::vector<Effect> effects_of(Index draw, Index response) const;

  GroupTask task_;
  ChainOptions options_;
  GroupSampler sampler_;
  SetCounts set_counts_;
  std::vector<double> effect_sums_;
  std::vector<double> square_sums_;
  ThinnedDraws parameters_;  ///< each response's in turn
  ThinnedDraws effects_;     ///< each column with effects, and those
  std::vector<std::vector<double>> latest_;
  std::vector<Effect> qtl_;
};

}  // namespace winnow
