#pragma once

#include "engine/prediction/marker_sums.hpp"
#include "io/genotypes/genotype_file.hpp"

namespace winnow {

struct StreamedSums {
  std::vector<std::vector<double>> values;  ///< by list of weights, then individual
  std::vector<double> means;                ///< by marker, if asked for; NaN without a call
};

/// Each list has a weight for each of `markers`. Those and `individuals`
/// index the file and ascend. Threads and ranks take batches of markers, and hold one at a time.
/// Collective.
StreamedSums stream_genetic_values(const GenotypeFile& file, std::span<const Index> individuals,
                                   std::span<const Index> markers,
                                   const std::vector<std::vector<MarkerWeight>>& weights,
                                   bool with_means, const Communicator& world, Index threads);

}  // namespace winnow
