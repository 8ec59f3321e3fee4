#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/groups/group_layout.hpp"

namespace winnow {

/// Rows of X'X within a layout's windows, computed when a column first changes. All are dropped
/// when they outgrow their budget, which alters no result.
class GramRows {
 public:
  GramRows(const GroupLayout& layout, Index budget_bytes)
      : layout_(layout), budget_(budget_bytes / sizeof(float)), starts_(layout.columns(), absent) {}

  /// Valid until the next call. Collective over the team.
  const float* row(Index window, Index column, DesignAlgebra& algebra) {
    if (starts_[column] == absent) compute(window, column, algebra);
    return &entries_[starts_[column]];
  }

 private:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  void compute(Index window, Index column, DesignAlgebra& algebra);

  const GroupLayout& layout_;
  Index budget_;
  std::vector<std::uint32_t> starts_;
  std::vector<float> entries_;
};

}  // namespace winnow
