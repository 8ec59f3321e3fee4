#pragma once

#include <cstring>
#include <utility>

#include "kernels/packed.hpp"

namespace winnow::kernels {

/// The packed kernels, written once over GCC vector extensions. `Isa` supplies the vector types
/// (Words, Reals, Sums, and HalfSums with as many lanes as Words), how many columns fit in its
/// registers, and these primitives:
///   accumulate(sums, codes, bytes)  adds products of unsigned and signed bytes to any lanes
///   look_up(table, indices)         table[word & 3] in each lane, for as_indices(words); those
///                                   may be shifted right by up to 30 bits
///   look_up_pair(table, sums, at)   first[nibble & 3] + second[nibble >> 2] for each lane's
///                                   nibble `at`, from the pair_table(first, second)
///   or else sum_look_ups(tables, nibbles, count): the same for a nibble in each byte, summed over
///                                   pairs, with a vector for each byte of a lane
template <class Isa>
class GenericKernels {
 public:
  static constexpr PackedKernels table() {
    return {quantise, unpack, dot, subtract, subtract_rounded};
  }

 private:
  using Words = Isa::Words;
  using Reals = Isa::Reals;
  using Sums = Isa::Sums;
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
  static void store_narrowed(std::int32_t* to, Words words) {
    store(to, __builtin_convertvector(words, typename Isa::HalfSums));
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
            if (whole != nullptr) store_narrowed(whole + row, integers);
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
                     Tile* planes, std::int32_t* whole) {
    constexpr auto bits = [](std::uint64_t value) { return __builtin_bit_cast(double, value); };
    constexpr std::array whole_of_code{bits(0), bits(1), bits(2), bits(1 << missing_shift)};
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
        if (whole == nullptr) continue;
#pragma GCC unroll 32
        for (Index field = 0; field < word_fields; ++field) {
          const Reals values =
              Isa::look_up(Isa::table(whole_of_code), Isa::as_indices(codes >> (2 * field)));
          store_narrowed(whole + first_row(tile, field, lane), reinterpret_cast<Words>(values));
        }
      }
    }
  }

  /// Sums of neighbouring runs of lanes: within each `span`, those of `first` and then of `second`.
  template <int run, int span, int... lane>
  static Sums fold(Sums first, Sums second, std::integer_sequence<int, lane...> /*lanes*/) {
    constexpr auto source = [](int to) {
      const int half = span / 2;
      return to % span / half * static_cast<int>(sizeof...(lane)) + to / span * span +
             to % half / run * 2 * run + to % run;
    };
    return __builtin_shufflevector(first, second, source(lane)...) +
           __builtin_shufflevector(first, second, (source(lane) + run)...);
  }

  /// One vector whose lanes are the totals of `count` vectors.
  template <Index count>
  static Sums totals(const Sums* vectors) {
    if constexpr (count == 1) {
      return vectors[0];
    } else {
      // Shuffles within 128 bits, or of whole such blocks, are the cheap ones.
      return fold<(count <= 4 ? 1 : 4), (count <= 4 ? 4 : 2 * lanes)>(
          totals<count / 2>(vectors), totals<count / 2>(vectors + count / 2),
          std::make_integer_sequence<int, 2 * lanes>{});
    }
  }

  template <Part part, Index plane_count>
  static void add_tile(const std::uint64_t* column, const Tile* planes, Sums* sums) {
#pragma GCC unroll 4
    for (Index lane = 0; lane < tile_words; lane += lanes) {
      auto codes = load<Words>(column + lane);
      if constexpr (part == Part::missing) codes = missing_bits(codes);
      if constexpr (part == Part::high_bits) codes = (codes >> 1) & low_bits;
      const std::array fields{byte_field(codes, 0), byte_field(codes, 1), byte_field(codes, 2),
                              byte_field(codes, 3)};
#pragma GCC unroll 3
      for (Index plane = 0; plane < plane_count; ++plane) {
        const auto bytes = [&](Index field) {
          return load_words(planes[field * plane_count + plane], lane);
        };
        sums[plane] =
            Isa::accumulate(sums[plane], fields, {bytes(0), bytes(1), bytes(2), bytes(3)});
      }
    }
  }

  template <Part part, Index plane_count, Index list_width>
  [[gnu::flatten]] static void dot_with(const DotTask& task) {
    constexpr Index group = Isa::columns_at_once;
    constexpr Index ahead = 8;  // columns, enough to cover the latency of memory
    static_assert(4 * group == 2 * lanes, "a group's totals fill one vector");
    const Index tiles = task.tiles;
    const std::int32_t* whole = task.whole;
    // Offsets are in words, so that one register addresses both a column and its list. The loop
    // with lists has no register to spare: time it after any change.
    const auto offset = [&](Index at) {
      return task.slots[at < task.count ? at : task.count - 1] * tiles * tile_words;
    };
    const auto list_at = [](const std::uint16_t* lists, Index words) {
      return reinterpret_cast<const std::uint16_t*>(reinterpret_cast<const char*>(lists) +
                                                    words * list_width / 4);
    };
    for (Index first = 0; first < task.count; first += group) {
      std::array<Index, group> now;
      std::array<Index, group> later;
      for (Index column = 0; column < group; ++column) {
        now[column] = offset(first + column);
        later[column] = offset(first + column + ahead);
        for (Index entry = 0; list_width > 0 && entry < tiles * list_width + 16; entry += 32) {
          __builtin_prefetch(list_at(task.lists, later[column]) + entry);
        }
      }
      std::array<Sums, 4 * group> sums{};
      std::array<std::int32_t, group> listed{};  // a panel's list is too short to overflow
      const auto* words = reinterpret_cast<const std::uint64_t*>(task.columns);
      const std::uint16_t* lists = task.lists;
      const Tile* end = task.planes + tiles * byte_fields * plane_count;
      for (const Tile* planes = task.planes; planes < end; planes += byte_fields * plane_count) {
#pragma GCC unroll 4
        for (Index column = 0; column < group; ++column) {
          __builtin_prefetch(words + later[column]);
          add_tile<part, plane_count>(words + now[column], planes, &sums[4 * column]);
#pragma GCC unroll 8
          for (Index entry = 0; entry != list_width; ++entry) {
            // Loads are the scarce thing, so one brings two entries.
            const auto pair = load<std::uint32_t>(list_at(lists, now[column]) + entry / 2 * 2);
            listed[column] += whole[(pair >> (entry % 2 * 16)) & 0xFFFF];
            asm("" : "+r"(listed[column]));  // stays scalar: the vector units are busy
          }
        }
        words += tile_words;
        lists += list_width;
        asm("" : "+r"(words), "+r"(lists));  // or the compiler would keep a pointer for each column
      }
      store(task.sums + first, load<Sums>(task.sums + first) + totals<4 * group>(sums.data()));
      for (Index column = 0; list_width > 0 && column < group; ++column) {
        task.listed_sums[first + column] += listed[column];
      }
    }
  }

  template <Index plane_count, Index... index>
  static void dot_on_planes(const DotTask& task, std::index_sequence<index...> /*widths*/) {
    if (task.part == Part::missing) return dot_with<Part::missing, plane_count, 0>(task);
    ((task.list_width == list_widths[index]
          ? dot_with<Part::codes, plane_count, list_widths[index]>(task)
          : void()),
     ...);
  }

  static void dot(const DotTask& task) {
    constexpr std::make_index_sequence<list_widths.size()> widths;
    if (task.part == Part::high_bits) return dot_with<Part::high_bits, max_planes, 0>(task);
    if (task.plane_count == 1) dot_on_planes<1>(task, widths);
    if (task.plane_count == 2) dot_on_planes<2>(task, widths);
    if (task.plane_count == 3) dot_on_planes<3>(task, widths);
  }

  static constexpr Index held = 8;  ///< vectors of values kept in registers
  using Rows = std::array<Reals, held>;
  using Magnitudes = std::array<Reals, 2>;

  /// Null if all of the tile's rows count.
  static const Tile* partial(const Tile& mask) {
    std::uint64_t used_in_all = ~std::uint64_t{0};
    for (const std::uint64_t word : mask.words) used_in_all &= word;
    return ~used_in_all != 0 ? &mask : nullptr;
  }

  /// Lets `change` alter the rows in `held` consecutive fields of some lanes of one tile.
  template <class Change>
  static void change_fields(const Tile* mask, Index tile, Index lane, Index field, double* values,
                            Magnitudes& largest, Change change) {
    constexpr std::array<double, 4> keep{0, 0, 0, 1};
    constexpr Index stride = octet_of_field(1) * tile_words;
    double* first = values + first_row(tile, field, lane);
    Rows rows;
#pragma GCC unroll 8
    for (Index at = 0; at < held; ++at) rows[at] = load<Reals>(first + at * stride);
    change(rows);
    if (mask != nullptr) {
      const Words used = Isa::as_indices(load_words(*mask, lane) >> (2 * field));
#pragma GCC unroll 8
      for (Index at = 0; at < held; ++at)
        rows[at] *= Isa::look_up(Isa::table(keep), used >> (2 * at));
    }
#pragma GCC unroll 8
    for (Index at = 0; at < held; ++at) {
      store(first + at * stride, rows[at]);
      const auto magnitude =
          reinterpret_cast<Reals>(reinterpret_cast<Words>(rows[at]) & (~std::uint64_t{0} >> 1));
      largest[at % 2] = magnitude > largest[at % 2] ? magnitude : largest[at % 2];
    }
  }

  static double overall(const Magnitudes& largest) {
    const Reals by_lane = largest[0] > largest[1] ? largest[0] : largest[1];
    double found = 0;
    for (Index lane = 0; lane < lanes; ++lane)
      found = by_lane[lane] > found ? by_lane[lane] : found;
    return found;
  }

  [[gnu::flatten]] static double subtract(const ColumnUpdate* updates, Index count,
                                          const Tile* mask, Index tiles, double* values) {
    Magnitudes largest{};
    for (Index tile = 0; tile < tiles; ++tile) {
      const Tile* partial_mask = partial(mask[tile]);
      for (Index lane = 0; lane < tile_words; lane += lanes) {
        for (Index field = 0; field < word_fields; field += held) {
          change_fields(partial_mask, tile, lane, field, values, largest, [&](Rows& rows) {
            for (const ColumnUpdate& update : std::span(updates, count)) {
              const Words codes =
                  Isa::as_indices(load_words(update.column[tile], lane) >> (2 * field));
              const auto table = Isa::table(update.value_of_code);
#pragma GCC unroll 8
              for (Index at = 0; at < held; ++at)
                rows[at] -= Isa::look_up(table, codes >> (2 * at));
            }
          });
        }
      }
    }
    return overall(largest);
  }

  struct Pairs {
    std::array<typename Isa::PairTable, most_rounded_updates / 2> tables;
    std::array<const Tile*, most_rounded_updates> columns;
    Index count;
  };
  /// By the field of a half word: its rows' sums in the low halves, and in the high ones.
  using HalfWordSums = std::array<Sums, word_fields / 2>;

  /// Fills the sums of `parities` parities of field, from `first` on.
  template <Index first, Index parities>
  static void add_pairs(const Pairs& pairs, Index tile, Index lane, HalfWordSums& out) {
    std::array<Sums, 8 * parities> sums{};
    for (Index pair = 0; pair < pairs.count; ++pair) {
      const Words left = load_words(pairs.columns[2 * pair][tile], lane);
      const Words right = load_words(pairs.columns[2 * pair + 1][tile], lane);
      const std::array nibbles{zip<2, false>(left, right), zip<2, true>(left, right)};
#pragma GCC unroll 16
      for (Index at = 0; at < sums.size(); ++at) {
        sums[at] += Isa::look_up_pair(pairs.tables[pair],
                                      reinterpret_cast<Sums>(nibbles[first + at / 8]), at % 8);
      }
    }
#pragma GCC unroll 16
    for (Index at = 0; at < sums.size(); ++at) out[at % 8 * 2 + first + at / 8] = sums[at];
  }

  static void add_pairs_by_bytes(const Pairs& pairs, Index tile, Index lane, HalfWordSums& out) {
    // The spare line keeps the four arrays out of one set of the cache.
    std::array<std::array<Words, most_rounded_updates / 2 + 2>, byte_fields> nibbles;
    for (Index pair = 0; pair < pairs.count; ++pair) {
      const Words left = load_words(pairs.columns[2 * pair][tile], lane);
      const Words right = load_words(pairs.columns[2 * pair + 1][tile], lane);
      const std::array zipped{zip<2, false>(left, right), zip<2, true>(left, right)};
#pragma GCC unroll 4
      for (Index field = 0; field < byte_fields; ++field)
        nibbles[field][pair] = zipped[field % 2] >> (field / 2 * 4) & (0xF * each_byte);
    }
    for (Index field = 0; field < byte_fields; ++field) {
      const auto sums = Isa::sum_look_ups(pairs.tables.data(), nibbles[field].data(), pairs.count);
      for (Index byte = 0; byte < sums.size(); ++byte) out[byte * byte_fields + field] = sums[byte];
    }
  }

  static void add_all_pairs(const Pairs& pairs, Index tile, Index lane, HalfWordSums& sums) {
    if constexpr (requires { Isa::sum_look_ups; }) {
      add_pairs_by_bytes(pairs, tile, lane, sums);
    } else {
      add_pairs<0, Isa::parities_at_once>(pairs, tile, lane, sums);
      if constexpr (Isa::parities_at_once == 1) add_pairs<1, 1>(pairs, tile, lane, sums);
    }
  }

  [[gnu::flatten]] static double subtract_rounded(const RoundedUpdate* updates, Index count,
                                                  double unit, const Tile* mask, Index tiles,
                                                  double* values) {
    Pairs pairs;
    pairs.count = divide_up(count, 2);
    for (Index at = 0; at < count; at += 2) {
      const RoundedUpdate right =
          at + 1 < count ? updates[at + 1] : RoundedUpdate{updates[at].column, {}};
      pairs.tables[at / 2] = Isa::pair_table(updates[at].units_of_code, right.units_of_code);
      pairs.columns[at] = updates[at].column;
      pairs.columns[at + 1] = right.column;
    }
    // A sum, made unsigned and put in the low bits of this number, becomes that many units more.
    const auto shifter_bits = __builtin_bit_cast(std::uint64_t, 0x1p52 * unit) | 0x80000000;
    const auto shifter = __builtin_bit_cast(double, shifter_bits);
    Magnitudes largest{};
    for (Index tile = 0; tile < tiles; ++tile) {
      const Tile* partial_mask = partial(mask[tile]);
      for (Index lane = 0; lane < tile_words; lane += lanes) {
        HalfWordSums sums;
        add_all_pairs(pairs, tile, lane, sums);
#pragma GCC unroll 4
        for (Index field = 0; field < word_fields; field += held) {
          change_fields(partial_mask, tile, lane, field, values, largest, [&](Rows& rows) {
#pragma GCC unroll 8
            for (Index at = 0; at < held; ++at) {
              const auto both = reinterpret_cast<Words>(sums[(field + at) % sums.size()]);
              const Words sum = field < sums.size() ? both & 0xFFFFFFFF : both >> 32;
              rows[at] -= reinterpret_cast<Reals>(sum ^ shifter_bits) - shifter;
            }
          });
        }
      }
    }
    return overall(largest);
  }
};

}  // namespace winnow::kernels
