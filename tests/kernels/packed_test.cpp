#include "kernels/packed.hpp"

#include <boost/test/unit_test.hpp>

#include "kernels/aligned_vector.hpp"
#include "kernels/elementary.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::kernels;

namespace packed_tests {

/// Random columns and operands, with plain loops over rows as the reference.
struct Panel {
  static constexpr Index tiles = 3;
  static constexpr Index rows = tiles * tile_rows;
  static constexpr Index columns = 11;

  Panel() {
    for (Tile& tile : codes) std::ranges::generate(tile.words, std::ref(rng));
    for (Index row = 0; row < rows; ++row) {
      values[row] = fixed_point_limit * (2 * rng.uniform() - 1);
      if (row < tile_rows || rng.uniform() < 0.8) set_code(mask.data(), row, 3);
    }
    values[5] = fixed_point_limit;
    values[6] = -fixed_point_limit;
  }

  unsigned code(Index column, Index row) const { return code_at(&codes[column * tiles], row); }
  bool used(Index row) const { return code_at(mask.data(), row) != 0; }

  template <class Term>
  static std::int64_t sum_over_rows(Term term) {
    std::int64_t sum = 0;
    for (Index row = 0; row < rows; ++row) sum += term(row);
    return sum;
  }

  DotTask task(Part part, Index plane_count) {
    sums.assign(slots.size() + dot_overrun, {});
    return {codes.data(), tiles,         slots.data(), slots.size(),
            part,         planes.data(), plane_count,  sums.data()};
  }

  Rng rng{2, Stream::genotypes};
  AlignedVector<Tile> codes = AlignedVector<Tile>(columns * tiles);
  AlignedVector<Tile> mask = AlignedVector<Tile>(tiles, Tile{});
  AlignedVector<Tile> planes = AlignedVector<Tile>(tiles * byte_fields * max_planes);
  AlignedVector<double> values = AlignedVector<double>(rows);
  std::vector<std::int32_t> whole = std::vector<std::int32_t>(rows);
  std::vector<Index> slots{0, 1, 2, 4, 5, 7, 10};
  std::vector<PlaneSums> sums;
};

}  // namespace packed_tests

BOOST_FIXTURE_TEST_SUITE(packed_tests, Panel)

BOOST_AUTO_TEST_CASE(products_with_a_rounded_vector_are_exact) {
  test::on_every_instruction_set([&] {
    const auto rounded = [&](Index row) { return std::llrint(values[row]); };
    BOOST_TEST(packed_kernels().quantise(values.data(), 1, tiles, planes.data(), whole.data()) ==
               sum_over_rows(rounded));
    BOOST_TEST(sum_over_rows([&](Index row) { return whole[row] != rounded(row); }) == 0);
    for (const auto& [part, divisor] :
         {std::pair{Part::codes, 1}, {Part::missing, 3}, {Part::high_bits, 2}}) {
      packed_kernels().dot(task(part, 3));
      for (Index at = 0; at < slots.size(); ++at) {
        const auto term = [&](Index row) {
          return rounded(row) * (code(slots[at], row) / divisor);
        };
        BOOST_TEST(sums[at][0] + 0x100LL * sums[at][1] + 0x10000LL * sums[at][2] ==
                   sum_over_rows(term));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(products_with_a_column_separate_its_calls_from_its_missing_calls) {
  test::on_every_instruction_set([&] {
    const auto call = [&](Index row) { return used(row) ? code(0, row) % 3 : 0; };
    const auto missing = [&](Index row) { return used(row) ? code(0, row) / 3 : 0; };
    for (const Index plane_count : {1, 2}) {
      packed_kernels().unpack(codes.data(), mask.data(), tiles, plane_count, planes.data(),
                              whole.data());
      packed_kernels().dot(task(Part::codes, plane_count));
      for (Index at = 0; at < slots.size(); ++at) {
        const auto times_column = [&](auto operand) {
          return sum_over_rows([&](Index row) { return operand(row) * code(slots[at], row); });
        };
        BOOST_TEST(sums[at][0] == times_column(call));
        BOOST_TEST(sums[at][1] == (plane_count == 2 ? times_column(missing) : 0));
      }
    }
    BOOST_TEST(sum_over_rows([&](Index row) {
                 return std::cmp_not_equal(whole[row], call(row) + (missing(row) << missing_shift));
               }) == 0);
  });
}

BOOST_AUTO_TEST_CASE(listed_rows_are_summed_at_every_width) {
  test::on_every_instruction_set([&] {
    packed_kernels().quantise(values.data(), 1, tiles, planes.data(), whole.data());
    for (const Index width : list_widths) {
      std::vector<std::uint16_t> lists(columns * tiles * width);
      for (auto& entry : lists) entry = rng.below(rows);
      std::vector<std::int64_t> listed(slots.size() + dot_overrun);
      DotTask with_lists = task(Part::codes, 3);
      with_lists.lists = lists.data();
      with_lists.list_width = width;
      with_lists.whole = whole.data();
      with_lists.listed_sums = listed.data();
      packed_kernels().dot(with_lists);
      for (Index at = 0; at < slots.size(); ++at) {
        std::int64_t expected = 0;
        for (const Index row : std::span(lists).subspan(slots[at] * tiles * width, tiles * width)) {
          expected += whole[row];
        }
        BOOST_TEST(listed[at] == expected);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(updates_give_the_bits_of_a_plain_loop) {
  std::vector<ColumnUpdate> updates;
  AlignedVector<double> expected = values;
  for (const Index slot : slots) {
    updates.push_back(
        {&codes[slot * tiles], {rng.normal(), rng.normal(), rng.normal(), rng.normal()}});
    for (Index row = 0; row < rows; ++row) {
      expected[row] = used(row) ? expected[row] - updates.back().value_of_code[code(slot, row)] : 0;
    }
  }
  test::on_every_instruction_set([&] {
    AlignedVector<double> updated = values;
    const double largest = packed_kernels().subtract(updates.data(), updates.size(), mask.data(),
                                                     tiles, updated.data());
    BOOST_CHECK(updated == expected);
    BOOST_TEST(largest == arma::abs(arma::vec(expected.data(), rows)).max());
  });
}

BOOST_AUTO_TEST_CASE(rounded_updates_give_the_bits_of_a_plain_loop) {
  constexpr double unit = 0x1p-9;
  for (const Index count : {Index{0}, Index{7}, most_rounded_updates}) {
    std::vector<RoundedUpdate> updates(count);
    for (RoundedUpdate& update : updates) {
      update.column = &codes[rng.below(columns) * tiles];
      for (std::int32_t& units : update.units_of_code) {
        units = static_cast<std::int32_t>((2 * rng.uniform() - 1) * 0x1p30 /
                                          static_cast<double>(count));
      }
    }
    AlignedVector<double> expected = values;
    for (Index row = 0; row < rows; ++row) {
      double sum = 0;
      for (const RoundedUpdate& update : updates)
        sum += update.units_of_code[code_at(update.column, row)];
      expected[row] = used(row) ? values[row] - unit * sum : 0;
    }
    test::on_every_instruction_set([&] {
      AlignedVector<double> updated = values;
      const double largest = packed_kernels().subtract_rounded(updates.data(), count, unit,
                                                               mask.data(), tiles, updated.data());
      BOOST_CHECK(updated == expected);
      BOOST_TEST(largest == arma::abs(arma::vec(expected.data(), rows)).max());
    });
  }
}

BOOST_AUTO_TEST_CASE(codes_are_counted_under_the_mask) {
  test::on_every_instruction_set([&] {
    const auto counts = count_codes({codes.data(), tiles}, mask.data());
    for (unsigned value = 0; value < 4; ++value) {
      BOOST_TEST(counts[value] ==
                 sum_over_rows([&](Index row) { return used(row) && code(0, row) == value; }));
    }
  });
}

BOOST_AUTO_TEST_CASE(elementary_functions_meet_their_stated_errors) {
  for (Index round = 0; round < 10'000; ++round) {
    const double x = 1400 * rng.uniform() - 700;
    BOOST_TEST(std::abs(bounded_exp(x) / std::exp(x) - 1) < 1e-11);
    BOOST_TEST(std::abs(positive_log(std::exp(x)) - x) < 2e-15 + 4e-16 * std::abs(x));
    BOOST_TEST(std::abs(small_sine(x / 892) - std::sin(x / 892)) < 1e-13);
  }
}

BOOST_AUTO_TEST_SUITE_END()
