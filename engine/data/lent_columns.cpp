#include "engine/data/lent_columns.hpp"

#include <bit>

namespace winnow {
namespace {

constexpr Index nobody = ~Index{0};

}  // namespace

LentColumns::LentColumns(const Design& design, Index budget_bytes)
    : design_(design),
      column_tiles_(design.genotypes().columns->column_bytes() / sizeof(kernels::Tile)),
      record_tiles_(column_tiles_ + divide_up((2 + design.covariates().size()) * sizeof(double),
                                              sizeof(kernels::Tile))),
      capacity_(std::max(most_at_once, budget_bytes / (record_tiles_ * sizeof(kernels::Tile)))),
      records_(design.shard().is_whole() ? 0 : capacity_ * record_tiles_),
      marker_of_record_(design.shard().is_whole() ? 0 : capacity_, nobody),
      record_of_marker_(std::bit_ceil(4 * marker_of_record_.size())) {}

std::span<const DesignColumn> LentColumns::fetch(std::span<const Index> markers) {
  const Shard& shard = design_.shard();
  if (shard.is_whole()) {
    std::ranges::transform(markers, fetched_.begin(), [&](Index slot) -> DesignColumn {
      return {
          {slot, nullptr, design_.means()[slot]}, design_.scales()[slot], design_.loadings(slot)};
    });
    return {fetched_.data(), markers.size()};
  }
  // Records are reused in turn. Those of one call are consecutive, so that an owner sends one
  // message, and none that is about to be overwritten counts as held.
  if (next_ + markers.size() > capacity_) next_ = 0;
  std::fill_n(&marker_of_record_[next_], markers.size(), nobody);
  Index unsent = next_;
  std::array<Index, most_at_once> records{};
  for (Index at = 0; at < markers.size(); ++at) {
    Index& guess = record_of_marker_[markers[at] & (record_of_marker_.size() - 1)];
    if (marker_of_record_[guess] != markers[at]) {
      guess = next_++;
      marker_of_record_[guess] = markers[at];
      if (shard.owns(markers[at])) pack(markers[at], guess);
    }
    records[at] = guess;
    const Index owner = shard.owner(markers[at]);
    if (at + 1 < markers.size() && shard.owner(markers[at + 1]) == owner) continue;
    const std::span message(record(unsent), record(next_));
    shard.team().broadcast_bytes(std::as_writable_bytes(message), owner);
    unsent = next_;
  }
  for (Index at = 0; at < markers.size(); ++at) fetched_[at] = unpack(records[at]);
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
