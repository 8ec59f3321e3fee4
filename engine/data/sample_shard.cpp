#include "engine/data/sample_shard.hpp"

namespace winnow {

void SampleShard::share(std::span<double> values) const {
  if (is_whole()) return;
  const Index per_tile = values.size() / all_tiles();
  std::vector<int> counts;
  std::vector<int> offsets;
  for (Index rank = 0; rank < group_.size(); ++rank) {
    offsets.push_back(static_cast<int>(first_tile_of(rank) * per_tile));
    counts.push_back(static_cast<int>(first_tile_of(rank + 1) * per_tile) - offsets.back());
  }
  group_.all_gather(values, counts, offsets);
}

void SampleShard::settle(RowVector& vector) const {
  group_.maximum({&vector.largest, 1});
  if (!vector.is_divided) share(vector.values);
}

}  // namespace winnow
