#include "engine/sweep/gram_cache.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace winnow {

GramCache::GramCache(DesignAlgebra& algebra, Index budget_bytes)
    : algebra_(algebra),
      budget_bytes_(budget_bytes),
      rows_(std::bit_ceil(std::min(algebra.design().shard().markers(), budget_bytes / 1024))) {}

const float* GramCache::row(Index marker, MarkerRange extent, std::span<const Index> wanted) {
  Row& row = rows_[marker & (rows_.size() - 1)];
  if (row.marker != marker || row.entries.empty()) {
    drop(row);
    make_room();
    row.marker = marker;
    row.entries.assign(extent.size(), std::numeric_limits<float>::quiet_NaN());
    row.unknown = extent.size();
    bytes_ += extent.size() * sizeof(float);
  }
  row.used_lately = true;
  if (row.unknown > 0) fill(row, extent, wanted);
  return row.entries.data();
}

void GramCache::prefetch(Index marker) const {
  constexpr Index per_line = 16;
  const auto& entries = rows_[marker & (rows_.size() - 1)].entries;
  for (Index at = 0; at < entries.size(); at += per_line) __builtin_prefetch(&entries[at]);
}

void GramCache::fill(Row& row, MarkerRange extent, std::span<const Index> wanted) {
  lacking_.resize(wanted.size());
  Index count = 0;
  for (const Index other : wanted) {
    lacking_[count] = other;
    count += std::isnan(row.entries[other - extent.first]) ? 1 : 0;
  }
  if (count == 0) return;
  computed_.resize(count);
  algebra_.gram({&row.marker, 1}, {lacking_.data(), count}, computed_);
  for (Index at = 0; at < count; ++at) {
    row.entries[lacking_[at] - extent.first] = static_cast<float>(computed_[at]);
  }
  row.unknown -= count;
}

void GramCache::drop(Row& row) {
  bytes_ -= row.entries.size() * sizeof(float);
  row = {};
}

void GramCache::make_room() {
  for (; bytes_ > budget_bytes_; hand_ = (hand_ + 1) % rows_.size()) {
    if (!std::exchange(rows_[hand_].used_lately, false)) drop(rows_[hand_]);
  }
}

}  // namespace winnow
