#pragma once

#include "engine/sampling/analysis.hpp"
#include "engine/sampling/gibbs_rule.hpp"

namespace winnow {

struct ChainOptions {
  std::uint64_t seed = 1;
  Index chain = 0;
  Index burn_in = 0;
};

/// One Markov chain: a likelihood, a rule, and what is gathered from them after burn-in.
class Chain final : public Job {
 public:
  Chain(Analysis& analysis, GaussianLikelihood likelihood, std::unique_ptr<GibbsRule> rule,
        const ChainOptions& options);

  Index steps_done() const override { return sweeps_; }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// Sums over the kept sweeps (the MarkerTally's, and "region_counts"), and "draws" of the rule's
  /// parameters and then the likelihood's, one draw after another. Whole on the team's root.
  Snapshot findings() const;

 private:
  void keep_draw(Rng& rng);
  void count_regions();

  Analysis& analysis_;
  GaussianLikelihood likelihood_;
  std::unique_ptr<GibbsRule> rule_;
  ChainOptions options_;
  Index sweeps_ = 0;
  std::vector<Effect> effects_;

  MarkerTally tally_;
  std::vector<std::uint32_t> region_counts_;
  std::vector<double> draws_;
  Index thinning_ = 1;
};

}  // namespace winnow
