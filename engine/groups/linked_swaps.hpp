#pragma once

#include "engine/groups/group_likelihood.hpp"
#include "engine/groups/group_odds.hpp"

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
        links_(rule.common_scale() ? 0 : layout_.columns()) {}

  /// Takes stock of the state, if it changes it.
  void run(DesignAlgebra& algebra, RandomPool& random);

 private:
  /// A column's near neighbours on the map, each with a weight that grows with their linkage and is
  /// the same both ways.
  struct Links {
    std::uint32_t first = 0;  ///< among the `weights_`
    std::uint32_t last = 0;
    double total = 0;  ///< at least 1, once known; what the weights leave is the chance of no move
  };
  const Links& links_of(Index column, DesignAlgebra& algebra);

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
  std::vector<Links> links_;
  std::vector<std::pair<Index, double>> weights_;
  std::vector<Index> columns_;
  std::vector<double> present_;
  std::vector<double> proposed_;
  std::vector<double> scores_;
  std::vector<double> rows_;
};

}  // namespace winnow
