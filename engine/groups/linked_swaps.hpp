#pragma once

#include "engine/groups/group_likelihood.hpp"
#include "engine/groups/group_odds.hpp"
#include "engine/sampling/marker_links.hpp"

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

  /// Takes stock of the state, if it changes it.
  void run(DesignAlgebra& algebra, RandomPool& random);

 private:
  // Each says whether it moved.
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
  std::vector<Index> columns_;
  std::vector<double> present_;
  std::vector<double> proposed_;
  std::vector<double> scores_;
  std::vector<double> rows_;
};

}  // namespace winnow
