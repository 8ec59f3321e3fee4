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
  static constexpr Index parities_at_once = 1;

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

  struct Table {
    Reals low_codes;
    Reals high_codes;
  };
  static Table table(const std::array<double, 4>& values) {
    return {Reals{values[0], values[1], values[0], values[1]},
            Reals{values[2], values[3], values[2], values[3]}};
  }
  static Reals look_up(const Table& table, Words words) {
    const auto low_bit = reinterpret_cast<__m256i>(words << 1);
    return _mm256_blendv_pd(_mm256_permutevar_pd(table.low_codes, low_bit),
                            _mm256_permutevar_pd(table.high_codes, low_bit),
                            reinterpret_cast<Reals>(words << 62));
  }

  using PairTable = std::array<std::array<std::int32_t, 4>, 2>;
  static PairTable pair_table(const std::array<std::int32_t, 4>& first,
                              const std::array<std::int32_t, 4>& second) {
    return {first, second};
  }
  static Sums look_up_pair(const PairTable& table, Sums nibbles, Index at) {
    const auto look_up_one = [&](Index which) {
      return reinterpret_cast<Sums>(_mm256_permutevar_ps(
          _mm256_broadcast_ps(reinterpret_cast<const __m128*>(table[which].data())),
          reinterpret_cast<__m256i>(nibbles >> (4 * at + 2 * which))));
    };
    return look_up_one(0) + look_up_one(1);
  }
};

}  // namespace

constinit const PackedKernels avx2_kernels = GenericKernels<Avx2>::table();

}  // namespace winnow::kernels
