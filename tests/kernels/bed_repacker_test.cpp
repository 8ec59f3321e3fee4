#include "kernels/bed_repacker.hpp"

#include <boost/test/unit_test.hpp>

#include "engine/random.hpp"

using namespace winnow;
using namespace winnow::kernels;

BOOST_AUTO_TEST_SUITE(bed_repacker_tests)

// The example of PLINK's file format reference: 0xdc 0x0f is G/G, A/A, missing, A/A, A/A, A/A,
// where G is the first allele.
BOOST_AUTO_TEST_CASE(codes_count_the_first_allele) {
  const std::vector<std::uint8_t> codes{2, 0, missing_code, 0, 0, 0};
  std::array<std::uint8_t, 8> bytes{};
  pack_bed_column(codes, bytes.data());
  BOOST_TEST(bytes[0] == 0xdc);
  BOOST_TEST(bytes[1] == 0x0f);

  Tile tile{};
  BedRepacker(std::vector<Index>{0, 1, 2, 3, 4, 5}).repack(bytes.data(), &tile);
  for (Index row = 0; row < codes.size(); ++row) BOOST_TEST(code_at(&tile, row) == codes[row]);
}

BOOST_AUTO_TEST_CASE(any_choice_of_rows_keeps_their_codes_and_pads_with_zero) {
  Rng rng(1, Stream::genotypes);
  for (Index round = 0; round < 300; ++round) {
    std::vector<std::uint8_t> codes(1 + rng.below(1100));
    for (auto& code : codes) code = rng.below(4);
    const double share = round % 3 == 0 ? 1 : rng.uniform();
    std::vector<Index> rows;
    for (Index row = 0; row < codes.size(); ++row) {
      if (rng.uniform() <= share) rows.push_back(row);
    }
    if (rows.empty()) continue;
    std::vector<std::uint8_t> bytes(codes.size() / 4 + 8, 0xFF);
    pack_bed_column(codes, bytes.data());
    std::vector<Tile> tiles(divide_up(rows.size(), tile_rows), full_tile);
    BedRepacker(rows).repack(bytes.data(), tiles.data());

    Index wrong = 0;
    for (Index row = 0; row < tiles.size() * tile_rows; ++row) {
      wrong += code_at(tiles.data(), row) == (row < rows.size() ? codes[rows[row]] : 0) ? 0 : 1;
    }
    BOOST_TEST(wrong == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()
