#pragma once

#include <algorithm>
#include <vector>

#include "engine/parallel/communicator.hpp"

namespace winnow {

/// Consecutive markers: first, first + 1, ..., last - 1.
struct MarkerRange {
  Index first = 0;
  Index last = 0;
  Index size() const { return last - first; }
};

/// One rank's share of the markers. Blocks are dealt to a team's ranks in turn, so that each
/// scores a part of every window. A slot is a marker's index in its owner's arrays.
class Shard {
 public:
  static constexpr Index block_size = 32;

  explicit Shard(Index markers, Communicator team = {})
      : markers_(markers), team_(std::move(team)) {}

  const Communicator& team() const { return team_; }
  Index markers() const { return markers_; }
  bool is_whole() const { return team_.size() == 1; }

  Index owner(Index marker) const { return is_whole() ? 0 : marker / block_size % team_.size(); }
  bool owns(Index marker) const { return owner(marker) == team_.rank(); }
  Index slot(Index marker) const {
    if (is_whole()) return marker;
    return marker / block_size / team_.size() * block_size + marker % block_size;
  }
  Index marker(Index slot) const { return marker_of(slot, team_.rank()); }
  Index slots() const;

  /// The team's root gets all markers' values, `width` each, from every rank's values by slot.
  /// Other ranks get nothing.
  std::vector<double> gather(std::span<const double> by_slot, Index width = 1) const;
  /// The inverse of gather, on a rank that holds all values.
  std::vector<double> own_part(std::span<const double> by_marker, Index width = 1) const;

 private:
  Index marker_of(Index slot, Index rank) const {
    return (slot / block_size * team_.size() + rank) * block_size + slot % block_size;
  }

  Index markers_;
  Communicator team_;
};

}  // namespace winnow
