#pragma once

#include "engine/groups/collapsed_rows.hpp"
#include "engine/groups/group_odds.hpp"
#include "engine/groups/linked_swaps.hpp"
#include "engine/priors/model.hpp"
#include "engine/sampling/visit_rates.hpp"

namespace winnow {

/// The Markov kernel of the models that decide a group's effects on all responses at once.
/// Collective over the team.
class GroupSampler {
 public:
  struct Options {
    bool is_logistic = false;
    bool relocates = true;  ///< effects, among linked markers or groups
    Index cache_bytes = Index{16} << 20;
  };

  GroupSampler(const GroupLayout& layout, std::span<const Trait> traits, const Model& model,
               const PriorOptions& priors, const Options& options);

  GroupSampler(const GroupSampler&) = delete;
  GroupSampler& operator=(const GroupSampler&) = delete;

  void sweep(DesignAlgebra& algebra, RandomPool& random);

  Index sweeps() const { return sweeps_; }
  const GroupState& state() const { return state_; }
  GroupRule& rule() { return *rule_; }
  GroupLikelihood& likelihood() const { return *likelihood_; }
  double inclusion_probability() const { return odds_.shared() / (1 + odds_.shared()); }
  /// By column: the sums over sweeps of an unbiased estimate of its having effects.
  std::span<const double> inclusion_sums() const { return inclusion_sums_; }
  void clear_sums() { std::ranges::fill(inclusion_sums_, 0); }
  /// From those sums, which cover so many `sweeps`. Without this, every group is visited.
  void learn_rates(Index sweeps);
  void find_distant_proxies(DesignAlgebra& algebra) { swaps_.find_distant_proxies(algebra); }

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  /// Also proposes scales for the visited groups that have no effects.
  std::span<const Index> wanted_columns(RandomPool& random);
  double prior_odds(Index group) const { return odds_.of(group) / rates_.rate(group); }
  /// `uniform` makes the first of its decisions. Says whether the effects changed.
  bool decide(Index group, double uniform, RandomPool& random);
  void open(Index group);
  /// To those of the conditional, or to none.
  void set_effects(Index group, bool is_active);

  // For groups of one with a common scale:
  void move_singles(MarkerRange groups, RandomPool& random);
  void decide_singles(MarkerRange groups, RandomPool& random);
  void relocate(MarkerRange groups, RandomPool& random);
  /// Of the visits from `first` on, were they without effects.
  void compute_log_bayes_factors(MarkerRange groups, Index first);
  /// From those, over e^`log_unit`.
  void compute_single_odds(Index first, double log_unit);

  const GroupLayout& layout_;
  bool relocates_;
  std::unique_ptr<GroupRule> rule_;
  std::unique_ptr<GroupLikelihood> likelihood_;
  GroupState state_;
  GroupOdds odds_;
  GroupConditional conditional_;
  LinkedSwaps swaps_;
  CollapsedRows collapsed_;
  VisitRates rates_;
  std::vector<double> inclusion_sums_;
  Index sweeps_ = 0;

  std::vector<Index> all_visits_;
  std::span<const Index> visits_;  ///< in the open window
  std::vector<Index> wanted_;
  std::vector<double> changes_;
  std::vector<double> log_bayes_factors_;
  std::vector<double> single_odds_;
  std::vector<double> whitened_;
  std::vector<double> squares_;
  CrossProducts evidence_;
};

}  // namespace winnow
