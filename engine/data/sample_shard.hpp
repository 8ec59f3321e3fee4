#pragma once

#include "engine/data/rows.hpp"
#include "engine/parallel/communicator.hpp"

namespace winnow {

/// One rank's share of the stored rows: consecutive tiles of them. A RowVector has its full length
/// on every rank of the group.
class SampleShard {
 public:
  /// Rows that are too few to divide stay whole on each rank.
  explicit SampleShard(Index rows = 0, const Communicator& group = {})
      : rows_(rows), group_(all_tiles() < group.size() ? Communicator() : group) {}

  const Communicator& group() const { return group_; }
  bool is_whole() const { return group_.size() == 1; }
  /// Of all ranks.
  Index rows() const { return rows_; }
  Index all_tiles() const { return divide_up(rows_, kernels::tile_rows); }
  Index first_tile() const { return first_tile_of(group_.rank()); }
  Index tiles() const { return first_tile_of(group_.rank() + 1) - first_tile(); }

  /// Of one item for each row, padded or not.
  template <class T>
  std::span<T> own(std::span<T> items) const {
    if (is_whole()) return items;
    items = items.subspan(first_tile() * kernels::tile_rows);
    return items.first(std::min(items.size(), tiles() * kernels::tile_rows));
  }

  // Collective:
  /// Each rank has filled its part of an array with as many numbers for every tile; all get all.
  void share(std::span<double> values) const;
  /// After each rank has changed its own rows, and left their largest magnitude in the vector.
  void settle(RowVector& vector) const;

 private:
  Index first_tile_of(Index rank) const { return all_tiles() * rank / group_.size(); }

  Index rows_;
  Communicator group_;
};

}  // namespace winnow
