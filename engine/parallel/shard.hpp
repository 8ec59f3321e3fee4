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

  /// Part of a list of markers, with one owner; each one's slot is its index less `slot_offset`.
  struct Run {
    Index first;
    Index count;
    Index owner;
    Index slot_offset;
  };
  /// `markers` ascend.
  template <class Visit>
  void for_each_run(std::span<const Index> markers, Visit visit) const {
    if (is_whole()) return visit(Run{0, markers.size(), 0, 0});
    for (Index first = 0, last = 0; first < markers.size(); first = last) {
      const Index marker = markers[first];
      const Index end = round_up(marker + 1, block_size);
      last = std::min(markers.size(), first + end - marker);
      while (markers[last - 1] >= end) --last;
      visit(Run{first, last - first, owner(marker), marker - slot(marker)});
    }
  }

  /// The team's root gets all markers' values, from every rank's by slot. Others get nothing.
  std::vector<double> gather(std::span<const double> by_slot) const;
  /// The inverse of gather, on a rank that holds all values.
  std::vector<double> own_part(std::span<const double> by_marker) const;

 private:
  Index marker_of(Index slot, Index rank) const {
    return (slot / block_size * team_.size() + rank) * block_size + slot % block_size;
  }

  Index markers_;
  Communicator team_;
};

}  // namespace winnow
