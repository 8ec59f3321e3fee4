#include "engine/prediction/folds.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "engine/random.hpp"

namespace winnow {

Variable draw_folds(const std::vector<bool>& members, const Variable* families, Index count,
                    std::uint64_t seed) {
  struct Group {
    std::string name;
    std::vector<Index> individuals;
  };
  std::vector<Group> groups;
  if (families != nullptr) {
    for (const std::string& level : families->levels) groups.push_back({level, {}});
  }
  for (Index individual = 0; individual < members.size(); ++individual) {
    if (!members[individual]) continue;
    if (families == nullptr) {
      groups.push_back({"", {individual}});
    } else if (!std::isnan(families->values[individual])) {
      groups[static_cast<Index>(families->values[individual])].individuals.push_back(individual);
    }
  }
  std::erase_if(groups, [](const Group& group) { return group.individuals.empty(); });

  Variable folds{"fold", std::vector<double>(members.size(), NAN), {}};
  const bool by_name = families != nullptr && groups.size() <= count;
  if (!by_name) {
    Rng(seed, Stream::folds).shuffle(std::span(groups));
    std::ranges::stable_sort(groups, std::greater{},
                             [](const Group& group) { return group.individuals.size(); });
  }
  using Load = std::pair<Index, Index>;  // individuals, fold
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (Index fold = 0; fold < std::min(count, groups.size()); ++fold) {
    folds.levels.push_back(by_name ? groups[fold].name : std::to_string(fold + 1));
    lightest.emplace(0, fold);
  }
  for (const Group& group : groups) {
    const auto [load, fold] = lightest.top();
    lightest.pop();
    lightest.emplace(load + group.individuals.size(), fold);
    for (const Index individual : group.individuals)
      folds.values[individual] = static_cast<double>(fold);
  }
  return folds;
}

}  // namespace winnow
