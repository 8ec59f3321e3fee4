#pragma once

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// A column's rows with code 1, with code 2 and with a missing call, as three sets of bits.
inline constexpr Index bit_planes = 3;

constexpr Index plane_words(Index tiles) { return tiles * tile_words / 2; }

/// Writes the planes one after another, for the rows where `mask` holds code 3. Returns how many
/// bits each has.
std::array<double, bit_planes> split_into_planes(std::span<const Tile> column, const Tile* mask,
                                                 std::uint64_t* planes);

/// Counts the rows that each of a column's planes shares with each plane of `count` others, which
/// lie one after another. The count for planes a and b of other k goes to
/// out[(bit_planes * a + b) * count + k]; those with missing calls only if asked for.
void count_shared_rows(const std::uint64_t* column, const std::uint64_t* others, Index count,
                       Index words, bool with_missing, double* out);

}  // namespace winnow::kernels
