#include "engine/sweep/grid.hpp"

namespace winnow {
namespace {

Partition join_until(const Partition& parts, Index least) {
  std::vector<Index> starts{0};
  for (const Index start : parts.starts().subspan(1)) {
    if (start - starts.back() >= least || start == parts.markers()) starts.push_back(start);
  }
  return Partition(std::move(starts));
}

}  // namespace

Grid::Grid(Partition neighbourhoods, Index window_size)
    : neighbourhoods_(std::move(neighbourhoods)),
      windows_(join_until(neighbourhoods_, window_size)) {}

Partition Grid::regular(Index markers, Index size) {
  std::vector<Index> starts;
  for (Index start = 0; start < markers; start += size) starts.push_back(start);
  starts.push_back(markers);
  return Partition(std::move(starts));
}

Partition Grid::around_regions(const Partition& regions, Index least, Index most) {
  const Partition joined = join_until(regions, least);
  std::vector<Index> starts;
  for (Index part = 0; part < joined.size(); ++part) {
    const Index pieces = divide_up(joined[part].size(), most);
    for (Index piece = 0; piece < pieces; ++piece) {
      starts.push_back(joined[part].first + joined[part].size() * piece / pieces);
    }
  }
  starts.push_back(regions.markers());
  return Partition(std::move(starts));
}

Partition Grid::staggered(const Partition& parts) {
  std::vector<Index> starts{0};
  for (Index part = 0; part < parts.size(); ++part) {
    if (parts[part].size() > 1) starts.push_back(parts[part].first + parts[part].size() / 2);
  }
  starts.push_back(parts.markers());
  return Partition(std::move(starts));
}

}  // namespace winnow
