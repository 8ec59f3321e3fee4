#include "engine/data/partition.hpp"

namespace winnow {

Partition Partition::regular(Index markers, Index size) {
  std::vector<Index> starts;
  for (Index start = 0; start < markers; start += size) starts.push_back(start);
  starts.push_back(markers);
  return Partition(std::move(starts));
}

Partition Partition::joined(Index least) const {
  std::vector<Index> starts{0};
  for (const Index start : this->starts().subspan(1)) {
    if (start - starts.back() >= least || start == markers()) starts.push_back(start);
  }
  return Partition(std::move(starts));
}

Partition Partition::divided(Index most) const {
  std::vector<Index> starts;
  for (Index part = 0; part < size(); ++part) {
    const MarkerRange range = (*this)[part];
    const Index pieces = divide_up(range.size(), most);
    for (Index piece = 0; piece < pieces; ++piece) {
      starts.push_back(range.first + range.size() * piece / pieces);
    }
  }
  starts.push_back(markers());
  return Partition(std::move(starts));
}

Partition Partition::staggered() const {
  std::vector<Index> starts{0};
  for (Index part = 0; part < size(); ++part) {
    const MarkerRange range = (*this)[part];
    if (range.size() > 1) starts.push_back(range.first + range.size() / 2);
  }
  starts.push_back(markers());
  return Partition(std::move(starts));
}

Partition Partition::restricted(std::span<const Index> chosen) const {
  std::vector<Index> starts{0};
  for (const Index start : starts_) {
    const Index before = std::ranges::lower_bound(chosen, start) - chosen.begin();
    if (before > starts.back()) starts.push_back(before);
  }
  return Partition(std::move(starts));
}

Partition Partition::extended(std::span<const Index> chosen, Index markers) const {
  std::vector<Index> starts{0};
  for (Index part = 1; part < size(); ++part) starts.push_back(chosen[starts_[part]]);
  starts.push_back(markers);
  return Partition(std::move(starts));
}

}  // namespace winnow
