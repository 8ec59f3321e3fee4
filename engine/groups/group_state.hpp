#pragma once

#include "engine/data/residual.hpp"
#include "engine/groups/group_layout.hpp"

namespace winnow {

/// A chain's effects, by the columns of its layout.
struct GroupState {
  GroupState(const GroupLayout& groups, Index width)
      : layout(groups),
        responses(width),
        is_active(groups.groups()),
        scales(groups.columns()),
        effects(groups.columns() * width) {}

  std::span<const double> row(Index column) const {
    return {&effects[column * responses], responses};
  }
  std::span<double> scales_of(Index group) {
    return {&scales[layout[group].first], layout[group].size()};
  }

  /// Lists what is active, after a sweep.
  void take_stock();
  /// One response's effects that are not zero, by marker.
  std::vector<Effect> effects_of(Index response) const;

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

  const GroupLayout& layout;
  Index responses;
  std::vector<std::uint8_t> is_active;  ///< whether a group is in its slab
  /// A row's prior standard deviation, over the covariance's. Only active groups' outlast a visit.
  std::vector<double> scales;
  std::vector<double> effects;  ///< a row for each column

  std::vector<Index> active_groups;
  std::vector<Index> active_columns;  ///< those of theirs with a scale
};

}  // namespace winnow
