#pragma once

#include "engine/data/design.hpp"

namespace winnow {

/// All that is needed to use a marker of a Design as a vector.
struct DesignColumn {
  CentredColumn centred;
  double scale = 0;
  const double* loadings = nullptr;
};

/// Gives every rank of a team the columns of any markers. Owners broadcast them on first use, and
/// all ranks keep the same bounded set, so that included markers seldom travel twice.
class LentColumns {
 public:
  static constexpr Index most_at_once = 16;

  LentColumns(const Design& design, Index budget_bytes);

  /// Collective. The columns stay valid until the next call.
  std::span<const DesignColumn> fetch(std::span<const Index> markers);

 private:
  kernels::Tile* record(Index index) { return records_.data() + index * record_tiles_; }
  void pack(Index marker, Index index);
  DesignColumn unpack(Index index);

  const Design& design_;
  Index column_tiles_;
  Index record_tiles_;  ///< the column, then its mean, scale and loadings
  Index capacity_;
  kernels::AlignedVector<kernels::Tile> records_;
  std::vector<Index> marker_of_record_;
  std::vector<Index> record_of_marker_;  ///< by its low bits; may be out of date
  Index next_ = 0;
  std::array<DesignColumn, most_at_once> fetched_;
};

}  // namespace winnow
