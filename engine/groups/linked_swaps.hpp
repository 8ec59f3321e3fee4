#pragma once

#include "engine/groups/group_likelihood.hpp"
#include "engine/groups/group_odds.hpp"
#include "engine/sampling/marker_links.hpp"
#include "engine/sampling/proxy_sets.hpp"

namespace winnow {

/// Metropolis' moves that hand effects over to a linked marker: all of a group's to that marker's
/// group, or a single marker's if the rule selects markers. Without them a chain stays with
/// whichever of two linked groups it met first. Collective over the team.
class LinkedSwaps {
 public:
  LinkedSwaps(GroupState& state, GroupLikelihood& likelihood, const GroupRule& rule,
              const GroupOdds& odds)
      : layout_(state.layout),
        state_(state),
        likelihood_(likelihood),
        rule_(rule),
        odds_(odds),
        conditional_(likelihood.covariance()),
        links_(rule.selects_markers() ? std::span<const Index>{} : layout_.labels_of_markers()) {}

  // Each takes stock of the state, if it changes it.
  void swap_nearby(DesignAlgebra& algebra, RandomPool& random);
  void swap_afar(Index sweep, RandomPool& random);

  /// Of the largest effects. Only for burn-in.
  void find_distant_proxies(DesignAlgebra& algebra);
  void save(Snapshot& snapshot) const { proxies_.save(snapshot); }
  void load(const Snapshot& snapshot) { proxies_.load(snapshot); }

 private:
  /// What a swap moves: the marker's column if the rule selects markers, or else its group.
  Index unit_of(Index marker) const;
  bool has_effects(Index marker) const;

  // Each says whether it moved.
  bool swap_within(const MarkerSet& proxies, RandomPool& random);
  bool swap(Index from, Index to, double log_ratio, RandomPool& random) {
    return rule_.selects_markers() ? swap_markers(from, to, log_ratio, random)
                                   : swap_groups(from, to, log_ratio, random);
  }
  bool swap_groups(Index from, Index to, double log_ratio, RandomPool& random);
  bool swap_markers(Index from, Index to, double log_ratio, RandomPool& random);
  /// Between the present scales of `columns_` and the `proposed_` ones, with their effects
  /// integrated out.
  bool decide(double log_ratio, RandomPool& random);

  const GroupLayout& layout_;
  GroupState& state_;
  GroupLikelihood& likelihood_;
  const GroupRule& rule_;
  const GroupOdds& odds_;
  GroupConditional conditional_;
  MarkerLinks links_;
  ProxySets proxies_;
  std::vector<Index> columns_;
  std::vector<double> present_;
  std::vector<double> proposed_;
  std::vector<double> scores_;
  std::vector<double> rows_;
};

}  // namespace winnow
