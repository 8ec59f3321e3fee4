#pragma once

#include "engine/fitting/fit.hpp"
#include "engine/scan/scan.hpp"
#include "io/input/dataset.hpp"

namespace winnow {

/// The bytes that a run will take beyond what it holds after reading its input. The numbers are
/// fitted to the peaks that scripts/bench/peers --only dry-runs measures.
struct MemoryNeeds {
  Index by_marker = 0;  ///< that marker shards divide, beside the genotypes
  Index on_each_rank = 0;

  static MemoryNeeds of_fits(const Dataset& data, std::span<const FitOptions> fits, Index ranks);
  static MemoryNeeds of_scan(const Dataset& data, const ScanOptions& options, bool holds_genotypes);
  static MemoryNeeds of_selection(const Dataset& data, Index threads);
};

}  // namespace winnow
