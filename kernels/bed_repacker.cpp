#include "kernels/bed_repacker.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace winnow::kernels {
namespace {

static_assert(std::endian::native == std::endian::little);

std::uint64_t from_bed_codes(std::uint64_t word) {
  const std::uint64_t high = (word >> 1) & low_bits;
  const std::uint64_t low = word & low_bits;
  return (high ^ low_bits) << 1 | (high ^ low);
}

/// From consecutive rows to the order of Tile: transposes 8 x 8 fields in each 16-bit lane.
void interleave(Tile& tile) {
  constexpr std::array<std::uint64_t, 3> masks{0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
                                               0x00FF00FF00FF00FF};
#pragma GCC unroll 3
  for (Index stage = 0; stage < masks.size(); ++stage) {
    const Index distance = Index{1} << stage;
#pragma GCC unroll 8
    for (Index lane = 0; lane < tile_words; ++lane) {
      if ((lane & distance) != 0) continue;
      std::uint64_t& first = tile.words[lane];
      std::uint64_t& second = tile.words[lane + distance];
      const std::uint64_t swapped = ((first >> (2 * distance)) ^ second) & masks[stage];
      first ^= swapped << (2 * distance);
      second ^= swapped;
    }
  }
}

}  // namespace

void pack_bed_column(std::span<const std::uint8_t> codes, std::uint8_t* bed_column) {
  const auto pack = [&](Index byte, Index count) {
    std::uint32_t four = 0x02020202;  // PLINK pads with zero bits, which are our code 2
    std::memcpy(&four, &codes[4 * byte], count);
    const std::uint32_t packed = four | four >> 6 | four >> 12 | four >> 18;
    const std::uint32_t high = (packed >> 1 & 0x55) ^ 0x55;
    bed_column[byte] = static_cast<std::uint8_t>(high << 1 | (high ^ (packed & 0x55)));
  };
  const Index whole = codes.size() / 4;
  for (Index byte = 0; byte < whole; ++byte) pack(byte, 4);
  if (codes.size() % 4 != 0) pack(whole, codes.size() % 4);
}

BedRepacker::BedRepacker(std::span<const Index> rows)
    : plans_(rows.back() / word_fields + 1), tile_count_(divide_up(rows.size(), tile_rows)) {
  for (const Index row : rows) {
    WordPlan& plan = plans_[row / word_fields];
    Index field = row % word_fields;
    const Index gap = field - plan.bits / 2;
    plan.chosen |= std::uint64_t{3} << (2 * field);
    plan.bits += 2;
    for (Index step = 0; step < plan.moves.size(); ++step) {
      if ((gap >> step & 1) == 0) continue;
      plan.moves[step] |= std::uint64_t{3} << (2 * field);
      field -= Index{1} << step;
    }
  }
}

void BedRepacker::repack(const std::uint8_t* bed_column, Tile* tiles) const {
  Index written = 0;
  const auto write = [&](std::uint64_t word) {
    tiles[written / tile_words].words[written % tile_words] = word;
    ++written;
  };
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  for (const WordPlan& plan : plans_) {
    std::uint64_t word = 0;
    std::memcpy(&word, bed_column, sizeof word);
    bed_column += sizeof word;
    word = from_bed_codes(word) & plan.chosen;
    if (plan.bits < 64) {
      for (Index step = 0; step < plan.moves.size(); ++step) {
        const std::uint64_t moved = word & plan.moves[step];
        word = (word ^ moved) | moved >> (2U << step);
      }
    }
    pending |= word << pending_bits;
    if (pending_bits + plan.bits >= 64) {
      write(pending);
      pending = word >> 1 >> (63 - pending_bits);
    }
    pending_bits = (pending_bits + plan.bits) % 64;
  }
  for (; written < tile_count_ * tile_words; pending = 0) write(pending);
  std::for_each(tiles, tiles + tile_count_, interleave);
}

}  // namespace winnow::kernels
