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

/// `dot` takes columns in groups, and fetches one group ahead: the list must be followed by this
/// many valid pointers, and the output must have room for as many more sums.
inline constexpr Index dot_overrun = 8;

/// What a column contributes to a product: its codes, or 1 for each missing call.
enum class Part { codes, missing };

using PlaneSums = std::array<std::int32_t, 4>;

struct ColumnUpdate {
  const Tile* column;
  std::array<double, 4> value_of_code;
};

/// Vectors have `tiles * tile_rows` entries and 64-byte alignment. A mask holds code 3 in the rows
/// that count and 0 elsewhere. Every instruction set gives the same bits.
struct PackedKernels {
  /// Rounds `values * scale` to integers, and splits them into three planes, lowest byte first.
  /// Returns the integers' sum, and stores them in `whole` unless that is null.
  std::int64_t (*quantise)(const double* values, double scale, Index tiles, Tile* planes,
                           std::int32_t* whole);

  /// Spreads a masked column into a plane of calls (0 where missing) and, if `plane_count` is 2,
  /// a plane that marks the missing ones.
  void (*unpack)(const Tile* column, const Tile* mask, Index tiles, Index plane_count,
                 Tile* planes);

  /// Each column's inner product with each plane.
  void (*dot)(const Tile* const* columns, Index count, Part part, const Tile* planes,
              Index plane_count, Index tiles, PlaneSums* sums);

  /// Subtracts each update from `values`, zeroes the masked rows, and returns the largest
  /// magnitude left.
  double (*subtract)(const ColumnUpdate* updates, Index count, const Tile* mask, Index tiles,
                     double* values);
};

extern const PackedKernels portable_kernels;
extern const PackedKernels avx2_kernels;
extern const PackedKernels avx512_kernels;

/// The kernels of the active instruction set.
const PackedKernels& packed_kernels();

}  // namespace winnow::kernels
