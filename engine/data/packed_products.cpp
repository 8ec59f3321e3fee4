#include "engine/data/packed_products.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/indexing.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

using kernels::dot_overrun;
using kernels::Tile;

constexpr Index planes_per_panel =
    kernels::panel_tiles * kernels::byte_fields * kernels::max_planes;
constexpr Index whole_per_panel =
    MissingLists::first_row + kernels::panel_tiles * kernels::tile_rows;

/// A slot's sums travel as the digits of one number: a vector's planes are bytes, and a column's
/// sums stay below 2^26.
int plane_shift(Index planes) { return planes == kernels::max_planes ? 8 : 26; }
static_assert(6 * kernels::max_rows < 1 << 26);

}  // namespace

void PackedProducts::take_panels(Index first, Index last) {
  first_panel_ = first;
  last_panel_ = last;
  planes_.resize(std::max(planes_.size(), (last - first) * planes_per_panel));
  if (columns_.missing().width() == 0) return;
  whole_.resize(std::max(whole_.size(), (last - first) * whole_per_panel));
}

Tile* PackedProducts::planes(Index panel) {
  return &planes_[(panel - first_panel_) * planes_per_panel];
}

std::int32_t* PackedProducts::whole(Index panel) {
  if (whole_.empty()) return nullptr;
  return &whole_[(panel - first_panel_) * whole_per_panel + MissingLists::first_row];
}

std::int64_t PackedProducts::aim_at(Index panel, const double* values, double scale) {
  const TileMatrix& matrix = columns_.matrix();
  plane_count_ = kernels::max_planes;
  return kernels_.quantise(values + matrix.place(panel) * kernels::tile_rows, scale,
                           matrix.panel_tiles(panel), planes(panel), whole(panel));
}

void PackedProducts::aim_at(const CentredColumn& column, const Tile* mask) {
  plane_count_ = 1;
  for (Index panel = first_panel_; panel < last_panel_ && plane_count_ == 1; ++panel) {
    if (kernels::has_missing(columns_.part(column, panel))) plane_count_ = 2;
  }
  for (Index panel = first_panel_; panel < last_panel_; ++panel) {
    const std::span codes = columns_.part(column, panel);
    kernels_.unpack(codes.data(), mask + columns_.matrix().place(panel), codes.size(), plane_count_,
                    planes(panel), whole(panel));
  }
}

void PackedProducts::multiply(kernels::Part part, std::span<const Index> slots) {
  const MissingLists& missing = columns_.missing();
  sums_.resize(slots.size() + dot_overrun);
  missing_sums_.resize(sums_.size());
  std::memset(sums_.data(), 0, std::span(sums_).size_bytes());
  if (columns_.may_lack_calls()) std::ranges::fill(missing_sums_, 0);
  run_kernel(part, slots, sums_.data());
  if (part != kernels::Part::codes || !missing.any_overflows()) return;

  overflowing_slots_.clear();
  std::ranges::copy_if(slots, std::back_inserter(overflowing_slots_),
                       [&](Index slot) { return missing.overflows(slot); });
  overflowing_sums_.assign(overflowing_slots_.size() + dot_overrun, {});
  run_kernel(kernels::Part::missing, overflowing_slots_, overflowing_sums_.data());
  const std::int64_t base = 1 << (plane_count_ == kernels::max_planes ? 8 : kernels::missing_shift);
  const Index* slot = slots.data();
  for (Index at = 0; at < overflowing_slots_.size(); ++at) {
    while (*slot != overflowing_slots_[at]) ++slot;
    const kernels::PlaneSums& sums = overflowing_sums_[at];
    missing_sums_[slot - slots.data()] = sums[0] + base * (sums[1] + base * sums[2]);
  }
}

void PackedProducts::run_kernel(kernels::Part part, std::span<const Index> slots,
                                kernels::PlaneSums* sums) {
  const TileMatrix& matrix = columns_.matrix();
  const Index width = part == kernels::Part::codes ? columns_.missing().width() : 0;
  for (Index panel = first_panel_; panel < last_panel_; ++panel) {
    kernels_.dot({.columns = matrix.part(0, panel).data(),
                  .tiles = matrix.panel_tiles(panel),
                  .slots = slots.data(),
                  .count = slots.size(),
                  .part = part,
                  .planes = planes(panel),
                  .plane_count = plane_count_,
                  .sums = sums,
                  .lists = columns_.missing().entries(matrix.offset(0, panel)),
                  .list_width = width,
                  .whole = width > 0 ? whole(panel) - MissingLists::first_row : nullptr,
                  .listed_sums = missing_sums_.data()});
  }
}

void PackedProducts::absorb(const PackedProducts& other) {
  const MissingLists& missing = columns_.missing();
  kernels::vectorised([&, count = sums_.size() - dot_overrun] {
    for (Index at = 0; at < count; ++at) {
      for (Index plane = 0; plane < sums_[at].size(); ++plane)
        sums_[at][plane] += other.sums_[at][plane];
    }
    if (!missing.any()) return;
    for (Index at = 0; at < count; ++at) missing_sums_[at] += other.missing_sums_[at];
  });
}

void PackedProducts::append_sums(std::vector<double>& message, bool with_missing) const {
  const Index count = sums_.size() - dot_overrun;
  const Index first = message.size();
  message.resize(first + (with_missing ? 2 : 1) * count);
  double* out = message.data() + first;
  const double base = 1 << plane_shift(plane_count_);
  kernels::for_each(count, [=, sums = sums_.data()](Index at) {
    out[at] = sums[at][0] + base * (sums[at][1] + base * sums[at][2]);
  });
  if (!with_missing) return;
  kernels::for_each(count, [=, missing = missing_sums_.data()](Index at) {
    out[count + at] = static_cast<double>(missing[at]);
  });
}

const double* PackedProducts::take_sums(const double* message, bool with_missing) {
  const Index count = sums_.size() - dot_overrun;
  const int shift = plane_shift(plane_count_);
  kernels::for_each(count, [=, sums = sums_.data()](Index at) {
    auto rest = static_cast<std::int64_t>(message[at]);
    for (Index plane = 0; plane < 2; ++plane, rest >>= shift)
      sums[at][plane] = static_cast<std::int32_t>(rest & ((1 << shift) - 1));
    sums[at][2] = static_cast<std::int32_t>(rest);
  });
  if (!with_missing) return message + count;
  kernels::for_each(count, [=, missing = missing_sums_.data()](Index at) {
    missing[at] = static_cast<std::int64_t>(message[count + at]);
  });
  return message + 2 * count;
}

}  // namespace winnow
