#include <bit>

#include <immintrin.h>

#include "kernels/packed_generic.hpp"

namespace winnow::kernels {
namespace {

struct Avx2 {
  using Words [[gnu::vector_size(32)]] = std::uint64_t;
  using Reals [[gnu::vector_size(32)]] = double;
  using Sums [[gnu::vector_size(32)]] = std::int32_t;
  using HalfSums [[gnu::vector_size(16)]] = std::int32_t;
  using Shorts [[gnu::vector_size(32)]] = std::int16_t;
  static constexpr Index columns_at_once = 2;

  static Sums accumulate(Sums sums, const std::array<Words, 4>& codes,
                         const std::array<Words, 4>& bytes) {
    Shorts pairs{};  // at most 8 * 3 * 128, far from saturation
#pragma GCC unroll 4
    for (Index field = 0; field < byte_fields; ++field) {
      pairs += reinterpret_cast<Shorts>(_mm256_maddubs_epi16(
          reinterpret_cast<__m256i>(codes[field]), reinterpret_cast<__m256i>(bytes[field])));
    }
    return sums + reinterpret_cast<Sums>(
                      _mm256_madd_epi16(reinterpret_cast<__m256i>(pairs), _mm256_set1_epi16(1)));
  }

  /// A permutation within 128 bits moves floats, so doubles are looked up in halves.
  struct Table {
    __m256 low_halves;
    __m256 high_halves;
  };
  static Table table(const std::array<double, 4>& values) {
    const __m256 both = _mm256_loadu_ps(reinterpret_cast<const float*>(values.data()));
    return {__builtin_shufflevector(both, both, 0, 2, 4, 6, 0, 2, 4, 6),
            __builtin_shufflevector(both, both, 1, 3, 5, 7, 1, 3, 5, 7)};
  }
  static Words as_indices(Words words) {
    const auto halves = reinterpret_cast<Sums>(words);
    return reinterpret_cast<Words>(__builtin_shufflevector(halves, halves, 0, 0, 2, 2, 4, 4, 6, 6));
  }
  static Reals look_up(const Table& table, Words indices) {
    const auto index = reinterpret_cast<__m256i>(indices);
    return reinterpret_cast<Reals>(_mm256_blend_ps(_mm256_permutevar_ps(table.low_halves, index),
                                                   _mm256_permutevar_ps(table.high_halves, index),
                                                   0xAA));
  }

  /// Only bytes can be looked up among sixteen, so there is a table for each of an entry's four.
  using Sixteen [[gnu::vector_size(16)]] = std::uint8_t;
  using PairTable = std::array<Sixteen, 4>;
  static PairTable pair_table(const std::array<std::int32_t, 4>& first,
                              const std::array<std::int32_t, 4>& second) {
    std::array<HalfSums, 4> by_second;
    for (Index code = 0; code < 4; ++code) {
      const auto bytes = reinterpret_cast<Sixteen>(std::bit_cast<HalfSums>(first) + second[code]);
      by_second[code] = reinterpret_cast<HalfSums>(__builtin_shufflevector(
          bytes, bytes, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
    }
    PairTable table;
    for (Index byte = 0; byte < 4; ++byte)
      table[byte] = reinterpret_cast<Sixteen>(
          HalfSums{by_second[0][byte], by_second[1][byte], by_second[2][byte], by_second[3][byte]});
    return table;
  }

  [[gnu::noinline]] static std::array<Sums, 4> sum_look_ups(const PairTable* tables,
                                                            const Words* nibbles, Index count) {
    using Pairs [[gnu::vector_size(32)]] = std::uint16_t;
    using Wide [[gnu::vector_size(32)]] = std::uint32_t;
    static_assert(most_rounded_updates / 2 * 0xFF <= 0xFFFF);
    // The sum of the even bytes follows from that of the odd ones and that of both together.
    std::array<Pairs, 3> both{};
    std::array<Pairs, 3> odd{};
    __m256i top{};  // whose carries would leave the 32 bits
#pragma GCC unroll 2
    for (Index pair = 0; pair < count; ++pair) {
      const auto look_up = [&](Index byte) {
        return _mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(tables[pair][byte])),
            reinterpret_cast<__m256i>(nibbles[pair]));
      };
#pragma GCC unroll 3
      for (Index byte = 0; byte < 3; ++byte) {
        const __m256i found = look_up(byte);
        both[byte] += reinterpret_cast<Pairs>(found);
        odd[byte] += reinterpret_cast<Pairs>(found) >> 8;
      }
      top = _mm256_add_epi8(top, look_up(3));
    }
    std::array<Sums, 4> sums;
#pragma GCC unroll 4
    for (Index place = 0; place < 4; ++place) {
      Wide sum = reinterpret_cast<Wide>(top) >> (8 * place) << 24;
#pragma GCC unroll 3
      for (Index byte = 0; byte < 3; ++byte) {
        const auto own =
            reinterpret_cast<Wide>(place % 2 == 1 ? odd[byte] : both[byte] - (odd[byte] << 8));
        sum += (place < 2 ? own & 0xFFFF : own >> 16) << (8 * byte);
      }
      sums[place] = reinterpret_cast<Sums>(sum);
    }
    return sums;
  }
};

}  // namespace

constinit const PackedKernels avx2_kernels = GenericKernels<Avx2>::table();

}  // namespace winnow::kernels
