#pragma once

#include "engine/fitting/analysis.hpp"
#include "engine/sampling/gibbs_rule.hpp"
#include "engine/sampling/proxy_sets.hpp"

namespace winnow {

/// A rule that decides every marker in order, under a prior that treats markers and signs alike.
/// Where that prior has heavy tails, a large effect would stay on one of its linked markers; so the
/// largest effects are also offered swaps with their proxies.
class SwappingRule : public GibbsRule {
 public:
  const Grid& begin_sweep(const SweepContext& context) override;
  std::span<const MarkerSet> extra_sets() const final { return proxies_.sets(context_.sweep); }
  void decide_set(Window& window) final;
  Evidence end_sweep(std::span<const Effect> effects) final;
  void save(Snapshot& snapshot) const override { proxies_.save(snapshot); }
  void load(const Snapshot& snapshot) override { proxies_.load(snapshot); }

 protected:
  enum class Tails { light, heavy };
  SwappingRule(Analysis& analysis, Tails tails);

  /// As end_sweep().
  virtual Evidence draw_hyperparameters(std::span<const Effect> effects) = 0;
  /// For what else the rule keeps about each marker.
  virtual void swap(Index /*marker*/, Index /*other*/) {}

  Rng& rng() const { return *context_.rng; }
  double residual_variance() const { return context_.residual_variance; }
  bool is_kept() const { return context_.sweep >= context_.burn_in; }
  MarkerTally& tally() const { return *context_.tally; }

 private:
  std::vector<Index> strongest_markers(std::span<const Effect> effects) const;

  const Grid& grid_;
  bool swaps_;
  SweepContext context_;
  ProxySets proxies_;
};

}  // namespace winnow
