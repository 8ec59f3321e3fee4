#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace winnow {

using Index = std::size_t;
static_assert(sizeof(Index) == 8);

constexpr Index divide_up(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

}  // namespace winnow

namespace winnow::kernels {

inline constexpr Index tile_rows = 256;
inline constexpr Index tile_words = 8;
inline constexpr Index word_fields = 32;

/// Codes 0, 1 and 2 count the allele.
inline constexpr unsigned missing_code = 3;

/// The low bit of every two-bit field.
inline constexpr std::uint64_t low_bits = 0x5555555555555555;

/// The two-bit codes of 256 rows. Row r lies in word r % 8, so one shift of the eight words
/// exposes eight consecutive rows, and vectors of doubles can keep their natural order.
struct alignas(64) Tile {
  std::array<std::uint64_t, tile_words> words;
};

/// Code 3 in every row.
inline constexpr Tile full_tile = [] {
  Tile tile{};
  tile.words.fill(~std::uint64_t{0});
  return tile;
}();

/// Rows 8 * octet to 8 * octet + 7 of a tile lie in this field of its words.
constexpr Index field_of_octet(Index octet) { return octet % 4 * 8 + octet / 4; }
constexpr Index octet_of_field(Index field) { return field % 8 * 4 + field / 8; }

inline unsigned code_at(const Tile* column, Index row) {
  const std::uint64_t word = column[row / tile_rows].words[row % tile_words];
  return (word >> (2 * field_of_octet(row % tile_rows / tile_words))) & 3U;
}

/// The row's code must be 0 on entry.
inline void set_code(Tile* column, Index row, unsigned code) {
  column[row / tile_rows].words[row % tile_words] |=
      std::uint64_t{code} << (2 * field_of_octet(row % tile_rows / tile_words));
}

/// The low bits and the high bits of the masked codes in two words, from `lane` on. A field needs
/// one bit of each, so the two words' fit in one.
inline std::array<std::uint64_t, 2> field_bits(const Tile& codes, const Tile& mask, Index lane) {
  const std::uint64_t even = codes.words[lane] & mask.words[lane];
  const std::uint64_t odd = codes.words[lane + 1] & mask.words[lane + 1];
  return {(even & low_bits) | (odd & low_bits) << 1, (even >> 1 & low_bits) | (odd & ~low_bits)};
}

/// How many rows hold each code, among those where `mask` holds code 3.
std::array<Index, 4> count_codes(std::span<const Tile> column, const Tile* mask);

/// From whole tiles of 0, 1, 2 and NaN. The column must hold code 0 on entry.
void pack_calls(std::span<const double> calls, Tile* column);

bool has_missing(std::span<const Tile> column);

/// Calls `visit(row)` for each missing call, in an order that depends on the column alone.
template <class Visit>
void for_each_missing(std::span<const Tile> column, Visit visit) {
  for (Index tile = 0; tile < column.size(); ++tile) {
    for (Index lane = 0; lane < tile_words; ++lane) {
      const std::uint64_t word = column[tile].words[lane];
      for (std::uint64_t left = word & (word >> 1) & low_bits; left != 0; left &= left - 1) {
        const auto field = static_cast<Index>(__builtin_ctzll(left)) / 2;
        visit(tile * tile_rows + octet_of_field(field) * tile_words + lane);
      }
    }
  }
}

}  // namespace winnow::kernels
