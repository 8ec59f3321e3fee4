#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

/// Rows of X'X, filled entry by entry as markers change, within a memory budget. An entry has the
/// same bits whenever it is computed, so the cache cannot alter a result. All ranks of a team
/// hold the same entries, and so agree on when to compute more.
class GramCache {
 public:
  GramCache(DesignAlgebra& algebra, Index budget_bytes);

  /// The row of `marker` over `extent`, known at least at the ascending markers `wanted`.
  /// A marker's extent must always be the same. Valid until the next call.
  const float* row(Index marker, MarkerRange extent, std::span<const Index> wanted);

  /// Starts to bring the marker's row, if there is one, into the processor's cache.
  void prefetch(Index marker) const;

 private:
  struct Row {
    Index marker = 0;
    std::vector<float> entries;  ///< NaN where unknown
    std::uint32_t unknown = 0;
    bool used_lately = false;
  };

  void fill(Row& row, MarkerRange extent, std::span<const Index> wanted);
  void drop(Row& row);
  /// By the clock algorithm: a row that was used since the hand last passed is spared once.
  void make_room();

  DesignAlgebra& algebra_;
  Index budget_bytes_;
  Index bytes_ = 0;
  std::vector<Row> rows_;  ///< direct-mapped, by the marker's low bits
  Index hand_ = 0;
  std::vector<Index> lacking_;
  std::vector<double> computed_;
};

}  // namespace winnow
