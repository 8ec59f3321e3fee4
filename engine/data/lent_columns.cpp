#include "engine/data/lent_columns.hpp"

namespace winnow {

LentColumns::LentColumns(const Design& design, Index budget_bytes)
    : design_(design),
      column_tiles_(design.genotypes().columns->column_bytes() / sizeof(kernels::Tile)),
      record_tiles_(column_tiles_ + divide_up((2 + design.covariates().size()) * sizeof(double),
                                              sizeof(kernels::Tile))),
      capacity_(std::max(most_at_once, budget_bytes / (record_tiles_ * sizeof(kernels::Tile)))),
      records_(design.shard().is_whole() ? 0 : capacity_ * record_tiles_) {}

std::span<const DesignColumn> LentColumns::fetch(std::span<const Index> markers) {
  const Shard& shard = design_.shard();
  if (shard.is_whole()) {
    std::ranges::transform(markers, fetched_.begin(), [&](Index slot) -> DesignColumn {
      return {
          {slot, nullptr, design_.means()[slot]}, design_.scales()[slot], design_.loadings(slot)};
    });
    return {fetched_.data(), markers.size()};
  }
  if (record_of_marker_.size() + markers.size() > capacity_) record_of_marker_.clear();

  // New records are consecutive, so those of one owner go in one message.
  Index unsent = record_of_marker_.size();
  for (Index at = 0; at < markers.size(); ++at) {
    const Index owner = shard.owner(markers[at]);
    const auto [entry, is_new] =
        record_of_marker_.try_emplace(markers[at], record_of_marker_.size());
    if (is_new && shard.owns(markers[at])) pack(markers[at], entry->second);
    if (at + 1 < markers.size() && shard.owner(markers[at + 1]) == owner) continue;
    const std::span message(record(unsent), record(record_of_marker_.size()));
    shard.team().broadcast_bytes(std::as_writable_bytes(message), owner);
    unsent = record_of_marker_.size();
  }
  std::ranges::transform(markers, fetched_.begin(),
                         [&](Index marker) { return unpack(record_of_marker_[marker]); });
  return {fetched_.data(), markers.size()};
}

void LentColumns::pack(Index marker, Index index) {
  const Index slot = design_.shard().slot(marker);
  design_.genotypes().columns->copy_column(slot, reinterpret_cast<std::byte*>(record(index)));
  auto* numbers = reinterpret_cast<double*>(record(index) + column_tiles_);
  numbers[0] = design_.means()[slot];
  numbers[1] = design_.scales()[slot];
  std::copy_n(design_.loadings(slot), design_.covariates().size(), numbers + 2);
}

DesignColumn LentColumns::unpack(Index index) {
  const auto* numbers = reinterpret_cast<const double*>(record(index) + column_tiles_);
  return {.centred = {0, reinterpret_cast<const std::byte*>(record(index)), numbers[0]},
          .scale = numbers[1],
          .loadings = numbers + 2};
}

}  // namespace winnow
