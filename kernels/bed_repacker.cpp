#include "kernels/bed_repacker.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {
namespace {

static_assert(std::endian::native == std::endian::little);

std::uint64_t from_bed_codes(std::uint64_t word) {
  const std::uint64_t high = (word >> 1) & low_bits;
  const std::uint64_t low = word & low_bits;
  return (high ^ low_bits) << 1 | (high ^ low);
}

using Half [[gnu::vector_size(sizeof(Tile) / 2)]] = std::uint64_t;

/// Swaps the odd pieces, `width` bits wide, of the first words with the even ones of the second.
template <int width>
void swap_pieces(Half& first, Half& second) {
  constexpr std::uint64_t even = ~std::uint64_t{0} / ((std::uint64_t{1} << width) + 1);
  const Half swapped = ((first >> width) ^ second) & even;
  first ^= swapped << width;
  second ^= swapped;
}

/// From consecutive rows to the order of Tile: transposes 8 x 8 fields in each 16-bit lane, by
/// swaps between words that are 1, 2 and 4 apart.
void interleave(Tile& tile) {
  Half first;
  Half second;
  std::memcpy(&first, tile.words.data(), sizeof first);
  std::memcpy(&second, &tile.words[4], sizeof second);
  Half low = __builtin_shufflevector(first, second, 0, 4, 2, 6);
  Half high = __builtin_shufflevector(first, second, 1, 5, 3, 7);
  swap_pieces<2>(low, high);
  first = __builtin_shufflevector(low, high, 0, 1, 4, 5);
  second = __builtin_shufflevector(low, high, 2, 3, 6, 7);
  swap_pieces<4>(first, second);
  low = __builtin_shufflevector(first, second, 0, 2, 4, 6);
  high = __builtin_shufflevector(first, second, 1, 3, 5, 7);
  swap_pieces<8>(low, high);
  std::memcpy(tile.words.data(), &low, sizeof low);
  std::memcpy(&tile.words[4], &high, sizeof high);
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
  while (whole_tiles_ < rows.size() / tile_rows &&
         rows[(whole_tiles_ + 1) * tile_rows - 1] < (whole_tiles_ + 1) * tile_rows) {
    ++whole_tiles_;
  }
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
  Index written = whole_tiles_ * tile_words;
  const auto write = [&](std::uint64_t word) {
    tiles[written / tile_words].words[written % tile_words] = word;
    ++written;
  };
  vectorised([=, count = whole_tiles_] {
    for (Index tile = 0; tile < count; ++tile) {
      std::memcpy(&tiles[tile], bed_column + tile * sizeof(Tile), sizeof(Tile));
      for (std::uint64_t& word : tiles[tile].words) word = from_bed_codes(word);
    }
  });
  bed_column += whole_tiles_ * sizeof(Tile);
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  for (const WordPlan& plan : std::span(plans_).subspan(written)) {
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
  vectorised([=, count = tile_count_] {
    std::for_each(tiles, tiles + count, [](Tile& tile) { interleave(tile); });
  });
}

}  // namespace winnow::kernels
