#include "kernels/bit_planes.hpp"

#include <bit>

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {
namespace {

template <Index planes>
void count_on(const std::uint64_t* column, const std::uint64_t* others, Index count, Index words,
              double* out) {
  for (Index other = 0; other < count; ++other, others += bit_planes * words) {
    std::array<std::int64_t, planes * planes> shared{};
    for (Index word = 0; word < words; ++word) {
#pragma GCC unroll 9
      for (Index at = 0; at < shared.size(); ++at) {
        shared[at] +=
            std::popcount(column[at / planes * words + word] & others[at % planes * words + word]);
      }
    }
#pragma GCC unroll 9
    for (Index at = 0; at < shared.size(); ++at) {
      out[(at / planes * bit_planes + at % planes) * count + other] =
          static_cast<double>(shared[at]);
    }
  }
}

void count_either(const std::uint64_t* column, const std::uint64_t* others, Index count,
                  Index words, bool with_missing, double* out) {
  if (with_missing) return count_on<3>(column, others, count, words, out);
  count_on<2>(column, others, count, words, out);
}

#ifdef __x86_64__
/// Not every processor with the other AVX-512 instructions counts bits in vectors.
template <class Loop>
[[gnu::target("avx512f,avx512dq,avx512vl,avx512vpopcntdq,popcnt"), gnu::flatten]] void
with_vector_counts(const Loop& loop) {
  loop();
}
#endif

}  // namespace

std::array<double, bit_planes> split_into_planes(std::span<const Tile> column, const Tile* mask,
                                                 std::uint64_t* planes) {
  const Index words = plane_words(column.size());
  std::array<double, bit_planes> totals{};
  vectorised([&] {
    for (Index word = 0; word < words; ++word) {
      const Index tile = 2 * word / tile_words;
      const auto [lows, highs] = field_bits(column[tile], mask[tile], 2 * word % tile_words);
      const std::array bits{lows & ~highs, highs & ~lows, lows & highs};
      for (Index plane = 0; plane < bit_planes; ++plane) {
        planes[plane * words + word] = bits[plane];
        totals[plane] += std::popcount(bits[plane]);
      }
    }
  });
  return totals;
}

void count_shared_rows(const std::uint64_t* column, const std::uint64_t* others, Index count,
                       Index words, bool with_missing, double* out) {
  const auto loop = [=] { count_either(column, others, count, words, with_missing, out); };
#ifdef __x86_64__
  if (active_instruction_set == InstructionSet::avx512 &&
      __builtin_cpu_supports("avx512vpopcntdq")) {
    return with_vector_counts(loop);
  }
#endif
  vectorised(loop);
}

}  // namespace winnow::kernels
