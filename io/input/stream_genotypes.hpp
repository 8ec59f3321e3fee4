#pragma once

#include "engine/prediction/marker_sums.hpp"
#include "io/input/genotype_file.hpp"

namespace winnow {

/// For each list of weights, one for each of `markers`, the genetic values of `individuals`. Both
/// index the file and ascend. Threads and ranks take batches of markers, and hold one at a time
/// where the file allows it. Collective.
std::vector<std::vector<double>> stream_genetic_values(
    const GenotypeFile& file, std::span<const Index> individuals, std::span<const Index> markers,
    const std::vector<std::vector<MarkerWeight>>& weights, const Communicator& world,
    Index threads);

}  // namespace winnow
