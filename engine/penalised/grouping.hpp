#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// Disjoint groups of columns, which need not be consecutive.
class Grouping {
 public:
  /// Groups are numbered from 0. Columns beyond `group_of` are groups of one, and those with a norm
  /// of zero join none.
  Grouping(std::span<const Index> group_of, std::span<const double> norms);

  Index size() const { return starts_.size() - 1; }
  Index largest() const { return largest_; }
  /// Ascending.
  std::span<const Index> operator[](Index group) const {
    return {members_.data() + starts_[group], starts_[group + 1] - starts_[group]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> members_;
  Index largest_ = 1;
};

}  // namespace winnow
