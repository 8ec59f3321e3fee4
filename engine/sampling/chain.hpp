#pragma once

#include "engine/likelihoods/gaussian.hpp"
#include "engine/priors/model.hpp"
#include "engine/sampling/chain_job.hpp"
#include "engine/sampling/moments.hpp"
#include "engine/sampling/set_counts.hpp"
#include "engine/sampling/thinned_draws.hpp"

namespace winnow {

/// One Markov chain: a likelihood, a rule for each Analysis, and what is gathered from them after
/// burn-in.
class Chain final : public ChainJob {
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

  Snapshot findings(Index response, bool are_final) const override;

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
  void save_moments(Snapshot& snapshot) const;
  void keep_draw(const Residual& fitted, Rng& rng);
  void track_genetic_values(const RowVector& fitted, Index worker);

  Analyses& analyses_;
  GaussianLikelihood likelihood_;
  std::vector<Part> parts_;
  ChainOptions options_;
  Index sweeps_ = 0;

  bool has_pips_;
  SetCounts set_counts_;
  Moments genetic_values_;
  Moments random_effects_;
  ThinnedDraws draws_;
};

}  // namespace winnow
