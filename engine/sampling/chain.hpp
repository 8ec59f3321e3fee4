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

/// One Markov chain: a likelihood, a rule for each Analysis, and what is gathered from them after
/// burn-in.
class Chain final : public Job {
 public:
  Chain(Analyses& analyses, const Trait& trait, const Model& model, const PriorOptions& priors,
        const ChainOptions& options);

  /// Starts from a variational fit, not from no effects. Each marker is in with its probability,
  /// unless `inclusions` is empty.
  void start_from(std::span<const double> means, std::span<const double> inclusions);

  Index steps_done() const override { return sweeps_; }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// Sums over the kept sweeps (the MarkerTallies', one after another, "region_counts",
  /// "group_counts" with the markers' "group_of", and the Moments "genetic" and "random"), and
  /// "draws" of the rules' parameters and then the likelihood's, one draw after another. Whole on
  /// the team's root.
  Snapshot findings() const;

 private:
  struct Part {
    Analysis& analysis;
    std::unique_ptr<GibbsRule> rule;
    MarkerTally tally;
    std::vector<Effect> effects{};
    Evidence evidence{};  ///< of those, about the residual variance
  };

  void sweep(Part& part, Index worker, Rng& rng);
  void move_scales(Index worker, Rng& rng);
  /// Forms the residual afresh, without the rounding errors of its updates.
  void reset_residual(Index worker);
  void save_sums(Snapshot& snapshot) const;
  void keep_draw(Rng& rng);
  void count_regions_and_groups();
  void track_genetic_values(Index worker);

  Analyses& analyses_;
  GaussianLikelihood likelihood_;
  std::vector<Part> parts_;
  ChainOptions options_;
  Index sweeps_ = 0;

  const Partition* regions_;  ///< null if every marker has an effect
  std::vector<std::uint32_t> region_counts_;
  std::vector<std::uint32_t> group_counts_;
  std::vector<Index> groups_hit_;
  Moments genetic_values_;
  Moments random_effects_;
  std::vector<double> draws_;
  Index thinning_ = 1;
};

}  // namespace winnow
