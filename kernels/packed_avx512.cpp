#include <immintrin.h>

#include "kernels/packed_generic.hpp"

namespace winnow::kernels {
namespace {

struct Avx512 {
  using Words [[gnu::vector_size(64)]] = std::uint64_t;
  using Reals [[gnu::vector_size(64)]] = double;
  using Sums [[gnu::vector_size(64)]] = std::int32_t;
  using HalfSums [[gnu::vector_size(32)]] = std::int32_t;
  static constexpr Index columns_at_once = 4;
  static constexpr Index parities_at_once = 2;

  static Sums accumulate(Sums sums, const std::array<Words, 4>& codes,
                         const std::array<Words, 4>& bytes) {
#pragma GCC unroll 4
    for (Index field = 0; field < byte_fields; ++field) {
      // GCC 12 copies the accumulator around the intrinsic.
      asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes[field]), "v"(bytes[field]));
    }
    return sums;
  }

  static Reals table(const std::array<double, 4>& values) {
    return _mm512_maskz_broadcast_f64x4(0xFF, _mm256_loadu_pd(values.data()));
  }
  static Words as_indices(Words words) { return words; }
  static Reals look_up(Reals table, Words words) {
    return _mm512_maskz_permutexvar_pd(0xFF, reinterpret_cast<__m512i>(words), table);
  }

  using PairTable = Sums;
  static Sums pair_table(const std::array<std::int32_t, 4>& first,
                         const std::array<std::int32_t, 4>& second) {
    const auto repeated = [](const std::int32_t* four) {
      return reinterpret_cast<Sums>(_mm512_maskz_broadcast_i32x4(
          0xFFFF, _mm_loadu_si128(reinterpret_cast<const __m128i*>(four))));
    };
    const Sums by_high_bits = repeated(second.data());
    return repeated(first.data()) + __builtin_shufflevector(by_high_bits, by_high_bits, 0, 0, 0, 0,
                                                            1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
  }
  static Sums look_up_pair(Sums table, Sums nibbles, Index at) {
    auto index = reinterpret_cast<__m512i>(nibbles >> (at / 4 * 16));
    // Shifts by multiplying: true shifts would wait for the same units as the permutation.
    if (at % 4 > 0) {
      index = _mm512_mulhi_epu16(index, _mm512_set1_epi32(0x10000 >> (at % 4 * 4)));
    }
    return reinterpret_cast<Sums>(
        _mm512_maskz_permutexvar_epi32(0xFFFF, index, reinterpret_cast<__m512i>(table)));
  }
};

}  // namespace

constinit const PackedKernels avx512_kernels = GenericKernels<Avx512>::table();

}  // namespace winnow::kernels
