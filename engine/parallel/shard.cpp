#include "engine/parallel/shard.hpp"

namespace winnow {

Index Shard::slots() const {
  const Index round = block_size * team_.size();
  const Index left = markers_ % round;
  const Index dealt_before = std::min(left, team_.rank() * block_size);
  return markers_ / round * block_size + std::min(block_size, left - dealt_before);
}

std::vector<double> Shard::gather(std::span<const double> by_slot) const {
  std::vector<double> by_marker(team_.is_root() ? markers_ : 0);
  const auto place = [&](std::span<const double> values, Index rank) {
    for (Index slot = 0; slot < values.size(); ++slot) {
      by_marker[marker_of(slot, rank)] = values[slot];
    }
  };
  if (team_.is_root()) place(by_slot, 0);
  std::vector<double> part;
  for (Index rank = 1; rank < team_.size(); ++rank) {
    if (rank == team_.rank()) part.assign_range(by_slot);
    team_.transfer(part, rank, 0);
    if (team_.is_root()) place(part, rank);
  }
  return by_marker;
}

std::vector<double> Shard::own_part(std::span<const double> by_marker) const {
  std::vector<double> by_slot(slots());
  for (Index slot = 0; slot < by_slot.size(); ++slot) {
    by_slot[slot] = by_marker[marker(slot)];
  }
  return by_slot;
}

}  // namespace winnow
