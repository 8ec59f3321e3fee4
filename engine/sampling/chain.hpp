#pragma once

#include "engine/likelihoods/gaussian.hpp"
#include "engine/priors/model.hpp"
#include "engine/sampling/moments.hpp"

namespace winnow {

struct ChainOptions {
  std::uint64_t seed = 1;
  Index chain = 0;
  Index burn_in = 0;
  bool tracks_genetic_values = true;
};

/// One Markov chain: a likelihood, a rule, and what is gathered from them after burn-in.
class Chain final : public Job {
 public:
  Chain(Analysis& analysis, const Trait& trait, const Model& model, const PriorOptions& priors,
        const ChainOptions& options);

  /// Starts from a variational fit, not from no effects. Each marker is in with its probability,
  /// unless `inclusions` is empty.
  void start_from(std::span<const double> means, std::span<const double> inclusions);

  Index steps_done() const override { return sweeps_; }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// Sums over the kept sweeps (the MarkerTally's, "region_counts", and the Moments "genetic" and
  /// "random"), and "draws" of the rule's parameters and then the likelihood's, one draw after
  /// another. Whole on the team's root.
  Snapshot findings() const;

 private:
  void keep_draw(Rng& rng);
  void count_regions();
  void track_genetic_values(Index worker);

  Analysis& analysis_;
  GaussianLikelihood likelihood_;
  std::unique_ptr<GibbsRule> rule_;
  ChainOptions options_;
  Index sweeps_ = 0;
  std::vector<Effect> effects_;

  MarkerTally tally_;
  const Partition* regions_;  ///< null if every marker has an effect
  std::vector<std::uint32_t> region_counts_;
  Moments genetic_values_;
  Moments random_effects_;
  std::vector<double> draws_;
  Index thinning_ = 1;
};

}  // namespace winnow
