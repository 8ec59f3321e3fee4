#include "engine/data/packed_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/packed.hpp"

namespace winnow {

using kernels::Part;
using kernels::PlaneSums;
using kernels::Tile;

class PackedColumns::Algebra final : public ColumnAlgebra {
 public:
  Algebra(const PackedColumns& columns, const RowSet& rows, std::span<const double> means)
      : columns_(columns), rows_(rows), means_(means) {}

  void aim_at(const RowVector& vector, Precision precision) override {
    operand_count_ = precision == Precision::full ? 2 : 1;
    const bool keep_whole = precision == Precision::full || !columns_.list_starts_.empty();
    quantise(vector.values, vector.largest, keep_whole, operands_[0]);
    if (precision == Precision::sampling) return;
    const double unit = operands_[0].weights[0];
    kernels::AlignedVector<double> remainder = vector.values;
    for (Index row = 0; row < remainder.size(); ++row) {
      remainder[row] -= unit * operands_[0].whole[row];
    }
    quantise(remainder, unit, keep_whole, operands_[1]);
  }

  void aim_at(CentredColumn column) override {
    const auto* codes = reinterpret_cast<const Tile*>(column.bytes);
    operand_count_ = 1;
    Operand& operand = operands_[0];
    operand.plane_count = kernels::has_missing({codes, tiles()}) ? 2 : 1;
    operand.planes.resize(tiles() * kernels::byte_fields * kernels::max_planes);
    kernels_.unpack(codes, rows_.mask().data(), tiles(), operand.plane_count,
                    operand.planes.data());
    operand.weights = {1, column.mean, 0};
    operand.total = column.mean * static_cast<double>(rows_.size());
    operand.has_whole = false;
  }

  void products(std::span<const Index> slots, double* out) const override {
    std::fill_n(out, slots.size(), 0.0);
    for (Index operand = 0; operand < operand_count_; ++operand) {
      for (Index first = 0; first < slots.size(); first += batch) {
        add_products(operands_[operand], slots.subspan(first), out + first);
      }
    }
  }

  void subtract(std::span<const ColumnStep> steps, RowVector& vector) override {
    updates_.clear();
    for (const auto& [column, step] : steps) {
      const double mean = column.mean;
      updates_.push_back({reinterpret_cast<const Tile*>(column.bytes),
                          {-mean * step, (1 - mean) * step, (2 - mean) * step, 0}});
    }
    vector.largest = kernels_.subtract(updates_.data(), updates_.size(), rows_.mask().data(),
                                       tiles(), vector.values.data());
  }

 private:
  static constexpr Index batch = 256;

  /// A vector as a weighted sum of planes of bytes.
  struct Operand {
    kernels::AlignedVector<Tile> planes;
    Index plane_count = 0;
    std::array<double, kernels::max_planes> weights{};
    double total = 0;
    kernels::AlignedVector<std::int32_t> whole;  ///< the same vector, in units of weights[0]
    bool has_whole = false;

    double weigh(const PlaneSums& sums) const {
      return sums[0] * weights[0] + sums[1] * weights[1] + sums[2] * weights[2];
    }
  };

  Index tiles() const { return columns_.tile_count_; }

  void quantise(std::span<const double> values, double largest, bool keep_whole,
                Operand& operand) const {
    // A power of two keeps every sum below exact, whichever way it is taken.
    const double unit =
        largest > 0 ? std::ldexp(1, std::ilogb(largest / kernels::fixed_point_limit) + 1) : 1;
    operand.plane_count = kernels::max_planes;
    operand.planes.resize(tiles() * kernels::byte_fields * kernels::max_planes);
    operand.weights = {unit, 0x100 * unit, 0x10000 * unit};
    operand.has_whole = keep_whole;
    if (keep_whole) operand.whole.resize(values.size());
    const std::int64_t total =
        kernels_.quantise(values.data(), 1 / unit, tiles(), operand.planes.data(),
                          keep_whole ? operand.whole.data() : nullptr);
    operand.total = unit * static_cast<double>(total);
  }

  /// Runs the kernel on up to one batch of slots; those that follow are fetched ahead.
  void dot(const Operand& operand, Part part, std::span<const Index> slots, PlaneSums* sums) const {
    std::array<const Tile*, batch + kernels::dot_overrun> addresses;
    const Index count = std::min(batch, slots.size());
    const Index known = std::min(addresses.size(), slots.size());
    for (Index at = 0; at < known; ++at) addresses[at] = columns_.tiles(slots[at]);
    std::fill(&addresses[known - 1], &addresses[count - 1] + 1 + kernels::dot_overrun,
              addresses[known - 1]);
    kernels_.dot(addresses.data(), count, part, operand.planes.data(), operand.plane_count, tiles(),
                 sums);
  }

  /// Handles up to one batch of slots.
  void add_products(const Operand& operand, std::span<const Index> slots, double* out) const {
    std::array<PlaneSums, batch + kernels::dot_overrun> sums;
    const Index count = std::min(batch, slots.size());
    dot(operand, Part::codes, slots, sums.data());
    for (Index at = 0; at < count; ++at) {
      out[at] += operand.weigh(sums[at]) - means_[slots[at]] * operand.total;
    }
    if (!columns_.any_missing_) return;

    const auto impute = [&](Index at, double sum_over_missing) {
      out[at] += (means_[slots[at]] - kernels::missing_code) * sum_over_missing;
    };
    std::array<Index, batch> unlisted;
    std::array<Index, batch> unlisted_slots;
    Index unlisted_count = 0;
    for (Index at = 0; at < count; ++at) {
      const Missing missing = columns_.missing_[slots[at]];
      if (missing == Missing::listed && operand.has_whole) {
        const std::int64_t sum = columns_.sum_listed(slots[at], operand.whole.data());
        impute(at, operand.weights[0] * static_cast<double>(sum));
      } else if (missing != Missing::none) {
        unlisted[unlisted_count] = at;
        unlisted_slots[unlisted_count++] = slots[at];
      }
    }
    if (unlisted_count == 0) return;
    dot(operand, Part::missing, {unlisted_slots.data(), unlisted_count}, sums.data());
    for (Index at = 0; at < unlisted_count; ++at) impute(unlisted[at], operand.weigh(sums[at]));
  }

  const PackedColumns& columns_;
  const RowSet& rows_;
  std::span<const double> means_;
  const kernels::PackedKernels& kernels_ = kernels::packed_kernels();
  std::array<Operand, 2> operands_;
  Index operand_count_ = 0;
  std::vector<kernels::ColumnUpdate> updates_;
};

PackedColumns::PackedColumns(Index rows, Index count, kernels::AlignedVector<Tile> tiles)
    : rows_(rows),
      tile_count_(divide_up(rows, kernels::tile_rows)),
      segments_(divide_up(rows, segment_rows)),
      tiles_(std::move(tiles)),
      missing_(count, Missing::none) {
  list_missing_calls();
}

void PackedColumns::list_missing_calls() {
  // At one call in 40 a list adds a fifth to the column, and is no faster than the kernel.
  const Index longest_list = rows_ / 40;
  const kernels::AlignedVector<Tile> all_rows(tile_count_, kernels::full_tile);
  Index listed = 0;
  for (Index slot = 0; slot < missing_.size(); ++slot) {
    if (!kernels::has_missing({tiles(slot), tile_count_})) continue;
    const Index count = kernels::count_codes(tiles(slot), all_rows)[kernels::missing_code];
    missing_[slot] = count <= longest_list ? Missing::listed : Missing::common;
    listed += count <= longest_list ? count : 0;
    any_missing_ = true;
  }
  if (listed == 0) return;

  constexpr Index segment_tiles = segment_rows / kernels::tile_rows;
  listed_rows_.reserve(listed);
  list_starts_.reserve(missing_.size() * segments_ + 1);
  for (Index slot = 0; slot < missing_.size(); ++slot) {
    for (Index first = 0; first < tile_count_; first += segment_tiles) {
      list_starts_.push_back(listed_rows_.size());
      if (missing_[slot] != Missing::listed) continue;
      kernels::for_each_missing(
          {tiles(slot) + first, std::min(segment_tiles, tile_count_ - first)},
          [&](Index row) { listed_rows_.push_back(static_cast<std::uint16_t>(row)); });
    }
  }
  list_starts_.push_back(listed_rows_.size());
}

std::int64_t PackedColumns::sum_listed(Index slot, const std::int32_t* values) const {
  std::int64_t sum = 0;
  for (Index list = slot * segments_; list < (slot + 1) * segments_; ++list) {
#pragma GCC unroll 4
    for (Index at = list_starts_[list]; at < list_starts_[list + 1]; ++at) {
      sum += values[listed_rows_[at]];
    }
    values += segment_rows;
  }
  return sum;
}

ColumnMoments PackedColumns::moments(Index slot, const RowSet& rows) const {
  const auto counts = kernels::count_codes(tiles(slot), rows.mask());
  const Index called = counts[0] + counts[1] + counts[2];
  if (called == 0) return {};
  const Index sum = counts[1] + 2 * counts[2];
  const Index squares = counts[1] + 4 * counts[2];
  const auto per_call = [&](Index total) {
    return static_cast<double>(total) / static_cast<double>(called);
  };
  return {called, per_call(sum), per_call(called * squares - sum * sum)};
}

std::unique_ptr<ColumnAlgebra> PackedColumns::algebra(const RowSet& rows,
                                                      std::span<const double> means) const {
  return std::make_unique<Algebra>(*this, rows, means);
}

}  // namespace winnow
