#pragma once

#include <map>

#include "engine/groups/group_rule.hpp"

namespace winnow {

/// The prior odds that a group is in its slab: shared ones that are learnt, times the user's factor
/// for it.
class GroupOdds {
 public:
  GroupOdds(const GroupProblem& problem, const BetaPrior& prior);

  double shared() const { return shared_; }
  void set_shared(double odds) { shared_ = odds; }
  double of(Index group) const {
    return factors_.empty() ? shared_ : shared_ * factors_[layout_.label(group)];
  }
  void draw(Index active_groups, RandomPool& random);

 private:
  double log_density(double odds, double active) const;

  const GroupLayout& layout_;
  BetaPrior prior_;
  std::span<const double> factors_;
  std::map<double, double> counts_;  ///< of groups, by their factor
  double shared_;
};

}  // namespace winnow
