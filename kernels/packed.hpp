#pragma once

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// A plane holds one signed byte per row. For each tile, and each of the four fields of a byte,
/// `planes` has one Tile per plane, whose bytes match the genotype bytes place for place.
inline constexpr Index byte_fields = 4;
inline constexpr Index max_planes = 3;

/// Beyond this many rows a plane's sum could overflow 32 bits.
inline constexpr Index max_rows = 5'000'000;

/// The largest magnitude that three signed bytes hold.
inline constexpr double fixed_point_limit = 0x7F7F7F;

/// What `unpack` stores in `whole` for a missing call: more than any sum of calls.
inline constexpr int missing_shift = 24;

/// Products go a panel of at most this many tiles at a time, so that the other operand stays in
/// the first-level cache.
inline constexpr Index panel_tiles = 20;
/// A mask under which all of a panel's rows count.
inline constexpr auto full_panel = [] {
  std::array<Tile, panel_tiles> tiles{};
  tiles.fill(full_tile);
  return tiles;
}();

/// `dot` takes columns in groups, so its outputs need room for this many more.
inline constexpr Index dot_overrun = 3;

/// How many entries per tile a list of rows may have.
inline constexpr std::array<Index, 4> list_widths{0, 2, 4, 6};

/// What a column contributes to a product: its codes, 1 for each missing call, or 1 for each of
/// those and each code 2. The last needs all planes.
enum class Part { codes, missing, high_bits };

using PlaneSums = std::array<std::int32_t, 4>;

struct DotTask {
  const Tile* columns = nullptr;  ///< one after another, of `tiles` each
  Index tiles = 0;
  const Index* slots = nullptr;  ///< which of them to take
  Index count = 0;
  Part part = Part::codes;
  const Tile* planes = nullptr;
  Index plane_count = 0;
  PlaneSums* sums = nullptr;  ///< each column's inner product with each plane is added here

  /// With Part::codes, each column may bring `tiles * list_width` indices into `whole`, whose
  /// entries are added to `listed_sums`. That runs on scalar units which would otherwise idle.
  const std::uint16_t* lists = nullptr;
  Index list_width = 0;
  const std::int32_t* whole = nullptr;
  std::int64_t* listed_sums = nullptr;
};

struct ColumnUpdate {
  const Tile* column;
  std::array<double, 4> value_of_code;
};

/// `subtract_rounded` takes at most this many columns.
inline constexpr Index most_rounded_updates = 256;

struct RoundedUpdate {
  const Tile* column;
  std::array<std::int32_t, 4> units_of_code;
};

/// Vectors have `tiles * tile_rows` entries. A mask holds code 3 in the rows that count and 0
/// elsewhere. Every instruction set gives the same bits.
struct PackedKernels {
  /// Rounds `values * scale` to integers, and splits them into three planes, lowest byte first.
  /// Returns the integers' sum, and stores them in `whole` unless that is null.
  std::int64_t (*quantise)(const double* values, double scale, Index tiles, Tile* planes,
                           std::int32_t* whole);

  /// Spreads a masked column into a plane of calls (0 where missing) and, if `plane_count` is 2,
  /// a plane that marks the missing ones. Stores the calls in `whole` unless that is null.
  void (*unpack)(const Tile* column, const Tile* mask, Index tiles, Index plane_count, Tile* planes,
                 std::int32_t* whole);

  void (*dot)(const DotTask& task);

  /// Subtracts each update from `values`, zeroes the masked rows, and returns the largest
  /// magnitude left.
  double (*subtract)(const ColumnUpdate* updates, Index count, const Tile* mask, Index tiles,
                     double* values);

  /// The same, five times faster, for values that are whole numbers of `unit`. A row's sum of them
  /// must fit 32 bits; it is exact, and is subtracted at once.
  double (*subtract_rounded)(const RoundedUpdate* updates, Index count, double unit,
                             const Tile* mask, Index tiles, double* values);
};

extern const PackedKernels portable_kernels;
extern const PackedKernels avx2_kernels;
extern const PackedKernels avx512_kernels;

/// The kernels of the active instruction set.
const PackedKernels& packed_kernels();

}  // namespace winnow::kernels
