#pragma once

#include <memory>

#include "engine/data/design.hpp"

namespace winnow {

/// Products of a Design's centred columns with many vectors at once, each to within a known error.
/// For hard calls a vector is rounded to one byte, so that three share a pass of the kernel. One
/// thread's.
class RoughProducts {
 public:
  static std::unique_ptr<RoughProducts> of(const Design& design);

  virtual ~RoughProducts() = default;

  /// Returns for each vector a bound on the error of its product with a column of length 1.
  virtual std::vector<double> aim_at(std::span<const RowVector> vectors) = 0;
  /// Fills a row of `out` for each vector; the rows lie `stride` apart.
  virtual void multiply(MarkerRange slots, float* out, Index stride) = 0;

  /// So many slots at a time stay in the cache.
  static constexpr Index best_count = 256;
};

}  // namespace winnow
