#include "engine/sampling/marker_tally.hpp"

#include "kernels/indexing.hpp"

namespace winnow {

void MarkerTally::add(std::span<const Index> markers, const MarkerEstimates& estimates) {
  for_each_own_run(markers, [&](const Shard::Run& run, MarkerEstimates::Pointers sums) {
    const auto from = [&](Index array) { return &estimates.arrays[array][run.first]; };
    kernels::for_each_indexed(markers.subspan(run.first, run.count),
                              [sums, from = std::array{from(0), from(1), from(2)},
                               first = markers[run.first]](Index at, Index marker) {
                                sums.inclusions[marker - first] += from[0][at];
                                sums.effects[marker - first] += from[1][at];
                                sums.squares[marker - first] += from[2][at];
                              });
  });
}

std::vector<double> MarkerTally::inclusions() const {
  std::vector<double> all = shard_.gather(sums_.arrays[0]);
  shard_.team().broadcast(all, 0);
  return all;
}

void MarkerTally::save(Snapshot& snapshot) const {
  for (Index array = 0; array < sums_.arrays.size(); ++array) {
    snapshot[MarkerEstimates::names[array]] = shard_.gather(sums_.arrays[array]);
  }
}

void MarkerTally::load(const Snapshot& snapshot) {
  for (Index array = 0; array < sums_.arrays.size(); ++array) {
    sums_.arrays[array] = shard_.own_part(snapshot.at(MarkerEstimates::names[array]));
  }
}

}  // namespace winnow
