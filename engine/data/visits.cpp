#include "engine/data/visits.hpp"

#include <algorithm>

namespace winnow {

Visits Visits::of(std::span<const Index> chosen) const {
  Visits some{{0}, {}, {}, first_time, last_time};
  for (const Index individual : chosen.first(empty() ? 0 : chosen.size())) {
    const auto [first, last] = (*this)[individual];
    some.times.insert(some.times.end(), times.data() + first, times.data() + last);
    some.values.insert(some.values.end(), values.data() + first, values.data() + last);
    some.starts.push_back(some.times.size());
  }
  return some;
}

std::vector<double> Visits::distinct_times() const {
  std::vector<double> distinct = times;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  return distinct;
}

}  // namespace winnow
