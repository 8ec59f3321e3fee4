#include "engine/groups/group_state.hpp"

#include <algorithm>

namespace winnow {

void GroupState::take_stock() {
  active_groups.clear();
  active_columns.clear();
  for (Index group = 0; group < is_active.size(); ++group) {
    if (is_active[group] == 0) continue;
    active_groups.push_back(group);
    for (Index column = layout[group].first; column < layout[group].last; ++column) {
      if (scales[column] > 0) active_columns.push_back(column);
    }
  }
}

std::vector<Effect> GroupState::effects_of(Index response) const {
  std::vector<Effect> listed;
  listed.reserve(active_columns.size());
  for (const Index column : active_columns)
    listed.push_back({layout.marker(column), row(column)[response]});
  std::ranges::sort(listed, {}, &Effect::marker);
  return listed;
}

void GroupState::save(Snapshot& snapshot) const {
  snapshot["is_active"].assign_range(is_active);
  snapshot["scales"] = scales;
  snapshot["effects"] = effects;
}

void GroupState::load(const Snapshot& snapshot) {
  std::ranges::copy(snapshot.at("is_active"), is_active.begin());
  scales = snapshot.at("scales");
  effects = snapshot.at("effects");
  take_stock();
}

}  // namespace winnow
