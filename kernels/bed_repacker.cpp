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

using Words [[gnu::vector_size(sizeof(Tile))]] = std::uint64_t;

/// Swaps the odd pieces, `distance` fields wide, of each word with the even ones of the word that
/// many lanes on.
template <int distance>
void swap_pieces(Words& words) {
  constexpr std::uint64_t even = ~std::uint64_t{0} / ((std::uint64_t{1} << 2 * distance) + 1);
  const Words other =
      __builtin_shufflevector(words, words, 0 ^ distance, 1 ^ distance, 2 ^ distance, 3 ^ distance,
                              4 ^ distance, 5 ^ distance, 6 ^ distance, 7 ^ distance);
  const Words is_later = (Words{0, 1, 2, 3, 4, 5, 6, 7} & distance) != 0;
  const Words taken = ((other << 2 * distance) & ~is_later) | ((other >> 2 * distance) & is_later);
  const Words kept = even ^ is_later;
  words = (words & kept) | (taken & ~kept);
}

/// From consecutive rows to the order of Tile: transposes 8 x 8 fields in each 16-bit lane.
void interleave(Tile& tile) {
  Words words;
  std::memcpy(&words, &tile, sizeof tile);
  swap_pieces<1>(words);
  swap_pieces<2>(words);
  swap_pieces<4>(words);
  std::memcpy(&tile, &words, sizeof tile);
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
