#pragma once

#include <cmath>
#include <span>

#include "engine/parallel/shard.hpp"

namespace winnow {

/// Euclidean, for a few values.
inline double length(std::span<const double> values) {
  if (values.size() == 1) return std::abs(values[0]);
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(squares);
}

/// Every penalty of the lasso family, on effects B with a row for each column of X:
///   rows * sum |B_j|  +  groups * sum sqrt(m_g) |B_g|  +  ridge * |B|^2 / 2
/// Effects, and the scores X'R beside them, lie row after row.
struct Penalty {
  double rows = 0;
  double groups = 0;
  double ridge = 0;
  Index responses = 1;  ///< the length of a row

  Penalty times(double factor) const {
    return {rows * factor, groups * factor, ridge * factor, responses};
  }
  double of_group(Index members) const { return groups * std::sqrt(static_cast<double>(members)); }

  /// Positive if a group without effects should get some. `size_of(member)` is the length of a
  /// row of its scores.
  template <class SizeOf>
  double excess(std::span<const Index> members, SizeOf size_of) const {
    if (members.size() == 1) return size_of(members[0]) - rows - groups;
    double squares = 0;
    for (const Index member : members) {
      const double beyond = std::max(size_of(member) - rows, 0.0);
      squares += beyond * beyond;
    }
    return std::sqrt(squares) - of_group(members.size());
  }

  /// Of one group.
  double value(std::span<const double> effects) const;
  /// How far one group is from the Karush-Kuhn-Tucker conditions, on the scale of the scores.
  double violation(std::span<const double> effects, std::span<const double> scores) const;
  /// The derivative from the left of the value at effects + step * direction, for consecutive
  /// groups that hold these ranges of rows.
  double slope(std::span<const MarkerRange> ranges, std::span<const double> effects,
               const double* direction, double step) const;
};

}  // namespace winnow
