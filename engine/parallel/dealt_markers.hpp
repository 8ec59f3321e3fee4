#pragma once

#include "engine/parallel/shard.hpp"

namespace winnow {

/// An ascending list of markers, divided among its owners: each computes values for its own, and
/// one exchange gives every rank all of them.
class DealtMarkers {
 public:
  explicit DealtMarkers(const Shard& shard) : shard_(shard) {}

  /// `rows` values are to be computed for each marker, and put in `out` row after row.
  void deal(std::span<const Index> markers, Index rows, std::span<double> out);

  std::span<const Index> own_slots() const { return own_slots_; }
  /// Where this rank writes one row's values for own_slots().
  double* own_values(Index row) const { return own_values_ + row * own_slots_.size(); }

  /// Collective. Completes `out`.
  void exchange();

 private:
  const Shard& shard_;
  std::span<const Index> own_slots_;
  double* own_values_ = nullptr;
  Index rows_ = 0;
  std::span<double> out_;

  std::vector<Shard::Run> runs_;
  std::vector<Index> slots_;
  std::vector<int> counts_;   ///< of values, by rank
  std::vector<int> offsets_;  ///< into `by_rank_`
  std::vector<double> by_rank_;
};

}  // namespace winnow
