#pragma once

#include <span>
#include <vector>

#include "engine/parallel/shard.hpp"

namespace winnow {

/// Repeated records, individual after individual, each one's in the order of time. A missed visit
/// is absent.
struct Visits {
  std::vector<Index> starts{0};
  std::vector<double> times;
  std::vector<double> values;
  /// Over which curves are defined. Taking some of the individuals leaves them as they are.
  double first_time = 0;
  double last_time = 0;

  bool empty() const { return times.empty(); }
  Index individuals() const { return starts.size() - 1; }
  MarkerRange operator[](Index individual) const {
    return {starts[individual], starts[individual + 1]};
  }
  /// Whether it was seen at two times or more.
  bool has_slope(Index individual) const {
    return (*this)[individual].size() > 1 &&
           times[starts[individual]] < times[starts[individual + 1] - 1];
  }
  Visits of(std::span<const Index> chosen) const;
  std::vector<double> distinct_times() const;
};

}  // namespace winnow
