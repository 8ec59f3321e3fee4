#include "kernels/tile.hpp"

#include <algorithm>
#include <bit>

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {

std::array<Index, 4> count_codes(std::span<const Tile> column, const Tile* mask) {
  Index rows = 0;
  Index low = 0;
  Index any = 0;
  Index both = 0;
  vectorised([&] {
    for (Index tile = 0; tile < column.size(); ++tile) {
      for (Index lane = 0; lane < tile_words; lane += 2) {
        const auto [lows, highs] = field_bits(column[tile], mask[tile], lane);
        rows += std::popcount(field_bits(mask[tile], mask[tile], lane)[0]);
        low += std::popcount(lows);
        any += std::popcount(lows | highs);
        both += std::popcount(lows & highs);
      }
    }
  });
  return {rows - any, low - both, any - low, both};
}

void pack_calls(std::span<const double> calls, Tile* column) {
  vectorised([=] {
    for (Index first = 0; first < calls.size(); first += tile_words) {
      auto& words = column[first / tile_rows].words;
      const Index shift = 2 * field_of_octet(first % tile_rows / tile_words);
#pragma omp simd
      for (Index lane = 0; lane < tile_words; ++lane) {
        const double call = calls[first + lane];
        words[lane] |= static_cast<std::uint64_t>(static_cast<int>(call <= 2 ? call : missing_code))
                       << shift;
      }
    }
  });
}

bool has_missing(std::span<const Tile> column) {
  Tile both{};
  vectorised([&] {
    for (const Tile& tile : column) {
      for (Index lane = 0; lane < tile_words; ++lane) {
        both.words[lane] |= tile.words[lane] & (tile.words[lane] >> 1);
      }
    }
  });
  return std::ranges::any_of(both.words, [](std::uint64_t word) { return (word & low_bits) != 0; });
}

}  // namespace winnow::kernels
