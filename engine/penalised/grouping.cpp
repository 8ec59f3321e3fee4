#include "engine/penalised/grouping.hpp"

#include <algorithm>
#include <numeric>

namespace winnow {

Grouping::Grouping(std::span<const Index> group_of, std::span<const double> norms) {
  const Index named = group_of.empty() ? 0 : std::ranges::max(group_of) + 1;
  const auto for_each_member = [&](auto visit) {
    for (Index column = 0; column < norms.size(); ++column) {
      if (norms[column] == 0) continue;
      visit(column, column < group_of.size() ? group_of[column] : named + column - group_of.size());
    }
  };
  starts_.resize(named + norms.size() - group_of.size() + 1);
  for_each_member(
      [&](Index /*column*/, Index group) { largest_ = std::max(largest_, ++starts_[group + 1]); });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  std::vector<Index> next = starts_;
  for_each_member([&](Index column, Index group) { members_[next[group]++] = column; });
}

}  // namespace winnow
