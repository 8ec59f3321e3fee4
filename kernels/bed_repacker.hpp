#pragma once

#include <vector>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Packs one of our codes per row, which count the first allele, in PLINK's order and coding.
void pack_bed_column(std::span<const std::uint8_t> codes, std::uint8_t* bed_column);

/// Turns chosen rows of a column in PLINK's order and coding into tiles.
class BedRepacker {
 public:
  /// `rows` is ascending and not empty.
  explicit BedRepacker(std::span<const Index> rows);

  /// May read up to 7 bytes past the column's last chosen row. Fills whole tiles.
  void repack(const std::uint8_t* bed_column, Tile* tiles) const;

 private:
  /// Closes the gaps in one word of 32 rows: step i moves the fields of `moves[i]` down 2^i places.
  struct WordPlan {
    std::uint64_t chosen = 0;
    std::array<std::uint64_t, 5> moves{};
    unsigned bits = 0;
  };

  std::vector<WordPlan> plans_;
  Index tile_count_;
  Index whole_tiles_ = 0;  ///< the first ones, in which every row is chosen
};

}  // namespace winnow::kernels
