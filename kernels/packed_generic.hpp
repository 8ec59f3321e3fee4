#pragma once

#include <cstring>
#include <utility>

#include "kernels/packed.hpp"

namespace winnow::kernels {

/// The packed kernels, written once over GCC vector extensions. `Isa` supplies the vector types
/// (Words, Reals, Sums, and HalfSums with as many lanes as Words), how many columns fit in its
/// registers, and two primitives:
///   accumulate(sums, codes, bytes)  adds products of unsigned and signed bytes to any lanes
///   look_up(table, words)           table[word & 3] in each lane
template <class Isa>
class GenericKernels {
 public:
  static constexpr PackedKernels table() { return {quantise, unpack, dot, subtract}; }

 private:
  using Words = typename Isa::Words;
  using Reals = typename Isa::Reals;
  using Sums = typename Isa::Sums;
  static constexpr Index lanes = sizeof(Words) / sizeof(std::uint64_t);
  static constexpr std::uint64_t each_byte = 0x0101010101010101;

  template <class Vector>
  static Vector load(const void* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  template <class Vector>
  static void store(void* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
  }
  static Words load_words(const Tile& tile, Index lane) { return load<Words>(&tile.words[lane]); }
  static Words missing_bits(Words codes) { return codes & (codes >> 1) & low_bits; }
  static Words byte_field(Words codes, Index field) {
    return (codes >> (2 * field)) & (3 * each_byte);
  }
  static Index first_row(Index tile, Index field, Index lane) {
    return tile * tile_rows + octet_of_field(field) * tile_words + lane;
  }

  /// Interleaves the even (or odd) `bits`-wide pieces of two vectors.
  template <int bits, bool odd>
  static Words zip(Words first, Words second) {
    constexpr std::uint64_t even_pieces = ~std::uint64_t{0} / ((std::uint64_t{1} << bits) + 1);
    if constexpr (odd) return ((first >> bits) & even_pieces) | (second & ~even_pieces);
    return (first & even_pieces) | ((second << bits) & ~even_pieces);
  }

  static std::int64_t quantise(const double* values, double scale, Index tiles, Tile* planes,
                               std::int32_t* whole) {
    // Adding 1.5 * 2^52 leaves the rounded integer in the low bits. The bias makes each of its
    // three bytes unsigned; flipping their top bits takes it away again.
    constexpr std::uint32_t bias = 0x808080;
    constexpr double shifter = 0x1.8p52 + bias;
    constexpr auto shifter_bits = __builtin_bit_cast(std::uint64_t, shifter);
    Words total{};
    for (Index tile = 0; tile < tiles; ++tile) {
      for (Index lane = 0; lane < tile_words; lane += lanes) {
#pragma GCC unroll 4
        for (Index field = 0; field < byte_fields; ++field) {
          std::array<Words, 8> rounded;
#pragma GCC unroll 8
          for (Index byte = 0; byte < 8; ++byte) {
            const Index row = first_row(tile, byte * byte_fields + field, lane);
            rounded[byte] = reinterpret_cast<Words>(load<Reals>(values + row) * scale + shifter);
            const Words integers = rounded[byte] - shifter_bits;
            total += integers;
            if (whole != nullptr) {
              store(whole + row, __builtin_convertvector(integers, typename Isa::HalfSums));
            }
          }
          const auto pair = [&](Index at) { return zip<32, false>(rounded[at], rounded[at + 4]); };
          const Words low_even = zip<16, false>(pair(0), pair(2));
          const Words low_odd = zip<16, false>(pair(1), pair(3));
          const Words high_even = zip<16, true>(pair(0), pair(2));
          const Words high_odd = zip<16, true>(pair(1), pair(3));
          Tile* out = planes + (tile * byte_fields + field) * max_planes;
          store(&out[0].words[lane], zip<8, false>(low_even, low_odd) ^ (0x80 * each_byte));
          store(&out[1].words[lane], zip<8, true>(low_even, low_odd) ^ (0x80 * each_byte));
          store(&out[2].words[lane], zip<8, false>(high_even, high_odd) ^ (0x80 * each_byte));
        }
      }
    }
    std::uint64_t sum = 0;
    for (Index lane = 0; lane < lanes; ++lane) sum += total[lane];
    return static_cast<std::int64_t>(sum);
  }

  static void unpack(const Tile* column, const Tile* mask, Index tiles, Index plane_count,
                     Tile* planes) {
    for (Index tile = 0; tile < tiles; ++tile) {
      for (Index lane = 0; lane < tile_words; lane += lanes) {
        const Words codes = load_words(column[tile], lane) & load_words(mask[tile], lane);
        const Words missing = missing_bits(codes);
        const Words calls = codes & ~(missing | missing << 1);
        for (Index field = 0; field < byte_fields; ++field) {
          Tile* out = planes + (tile * byte_fields + field) * plane_count;
          store(&out[0].words[lane], byte_field(calls, field));
          if (plane_count == 2) store(&out[1].words[lane], byte_field(missing, field));
        }
      }
    }
  }

  /// Sums of neighbouring lanes: those of `first`, then those of `second`.
  template <int... lane>
  static Sums fold(Sums first, Sums second, std::integer_sequence<int, lane...> /*lanes*/) {
    return __builtin_shufflevector(first, second, (2 * lane)...) +
           __builtin_shufflevector(first, second, (2 * lane + 1)...);
  }

  /// One vector whose lanes are the totals of `count` vectors.
  template <Index count>
  static Sums totals(const Sums* vectors) {
    if constexpr (count == 1) {
      return vectors[0];
    } else {
      return fold(totals<count / 2>(vectors), totals<count / 2>(vectors + count / 2),
                  std::make_integer_sequence<int, 2 * lanes>{});
    }
  }

  template <Part part, Index plane_count>
  static void dot_with(const Tile* const* columns, Index count, const Tile* planes, Index tiles,
                       PlaneSums* out) {
    constexpr Index group = Isa::columns_at_once;
    for (Index first = 0; first < count; first += group) {
      std::array<Sums, 4 * group> sums{};
      for (Index tile = 0; tile < tiles; ++tile) {
        const Tile* tile_planes = planes + tile * byte_fields * plane_count;
#pragma GCC unroll 4
        for (Index column = 0; column < group; ++column) {
          __builtin_prefetch(columns[first + group + column] + tile);
#pragma GCC unroll 4
          for (Index lane = 0; lane < tile_words; lane += lanes) {
            Words codes = load_words(columns[first + column][tile], lane);
            if constexpr (part == Part::missing) codes = missing_bits(codes);
            const std::array fields{byte_field(codes, 0), byte_field(codes, 1),
                                    byte_field(codes, 2), byte_field(codes, 3)};
#pragma GCC unroll 3
            for (Index plane = 0; plane < plane_count; ++plane) {
              const auto bytes = [&](Index field) {
                return load_words(tile_planes[field * plane_count + plane], lane);
              };
              Sums& sum = sums[4 * column + plane];
              sum = Isa::accumulate(sum, fields, {bytes(0), bytes(1), bytes(2), bytes(3)});
            }
          }
        }
      }
      static_assert(4 * group == 2 * lanes, "a group's totals fill one vector");
      store(out + first, totals<4 * group>(sums.data()));
    }
  }

  static void dot(const Tile* const* columns, Index count, Part part, const Tile* planes,
                  Index plane_count, Index tiles, PlaneSums* sums) {
    constexpr std::array of_codes{dot_with<Part::codes, 1>, dot_with<Part::codes, 2>,
                                  dot_with<Part::codes, 3>};
    constexpr std::array of_missing{dot_with<Part::missing, 1>, dot_with<Part::missing, 2>,
                                    dot_with<Part::missing, 3>};
    (part == Part::codes ? of_codes : of_missing)[plane_count - 1](columns, count, planes, tiles,
                                                                   sums);
  }

  static double subtract(const ColumnUpdate* updates, Index count, const Tile* mask, Index tiles,
                         double* values) {
    constexpr Index held = 8;  // vectors of values kept in registers
    constexpr std::array<double, 4> keep{0, 0, 0, 1};
    std::array<Words, held> largest{};  // non-negative doubles order as their bits do
    for (Index tile = 0; tile < tiles; ++tile) {
      for (Index lane = 0; lane < tile_words; lane += lanes) {
        for (Index field = 0; field < word_fields; field += held) {
          double* first = values + first_row(tile, field, lane);
          constexpr Index stride = octet_of_field(1) * tile_words;
          std::array<Reals, held> rows;
#pragma GCC unroll 8
          for (Index at = 0; at < held; ++at) rows[at] = load<Reals>(first + at * stride);
          for (Index update = 0; update < count; ++update) {
            const Words codes = load_words(updates[update].column[tile], lane) >> (2 * field);
            const auto table = Isa::table(updates[update].value_of_code);
#pragma GCC unroll 8
            for (Index at = 0; at < held; ++at) rows[at] -= Isa::look_up(table, codes >> (2 * at));
          }
          const Words used = load_words(mask[tile], lane) >> (2 * field);
#pragma GCC unroll 8
          for (Index at = 0; at < held; ++at) {
            rows[at] *= Isa::look_up(Isa::table(keep), used >> (2 * at));
            store(first + at * stride, rows[at]);
            const Words magnitude = reinterpret_cast<Words>(rows[at]) & (~std::uint64_t{0} >> 1);
            largest[at] = magnitude > largest[at] ? magnitude : largest[at];
          }
        }
      }
    }
    std::uint64_t bits = 0;
    for (const Words vector : largest) {
      for (Index lane = 0; lane < lanes; ++lane) bits = vector[lane] > bits ? vector[lane] : bits;
    }
    return __builtin_bit_cast(double, bits);
  }
};

}  // namespace winnow::kernels
