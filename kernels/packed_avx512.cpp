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
  static Reals look_up(Reals table, Words words) {
    return _mm512_maskz_permutexvar_pd(0xFF, reinterpret_cast<__m512i>(words), table);
  }
};

}  // namespace

constinit const PackedKernels avx512_kernels = GenericKernels<Avx512>::table();

}  // namespace winnow::kernels
