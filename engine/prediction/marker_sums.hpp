#pragma once

#include "engine/data/columns.hpp"

namespace winnow {

/// A marker's part in a genetic value: effect * (value - mean). A missing call adds nothing.
struct MarkerWeight {
  double mean = 0;
  double effect = 0;
};

/// Under this weight, a marker adds exactly 1 for each call that is not missing.
inline constexpr MarkerWeight call_counter{-0x1p80, 0x1p-80};

/// Adds up the weights of markers that come a batch at a time. Sums are multiples of one fine unit,
/// so they have the same bits however batches are dealt to threads and ranks.
class MarkerSums {
 public:
  /// `weights` are all that there will be, or more.
  MarkerSums(Index rows, std::span<const MarkerWeight> weights);

  /// One weight for each column. Batches must start at multiples of `most_rounded_steps`.
  void add(const Columns& columns, std::span<const MarkerWeight> weights);
  std::vector<double> values() const;

 private:
  RowSet rows_;
  double finest_unit_;
  RowVector sums_;
};

}  // namespace winnow
