#include <algorithm>
#include <cmath>
#include <set>

#include <boost/test/unit_test.hpp>

#include "engine/prediction/folds.hpp"
#include "engine/random.hpp"

using namespace winnow;

BOOST_AUTO_TEST_SUITE(prediction_tests)

BOOST_AUTO_TEST_CASE(folds_hold_every_member_keep_families_whole_and_are_as_even_as_they_allow) {
  Rng rng(1, Stream::traits);
  for (Index round = 0; round < 300; ++round) {
    Variable families{"family", {}, std::vector<std::string>(1 + rng.below(40), "a")};
    std::vector<bool> members;
    std::vector<Index> family_sizes(families.levels.size());
    for (Index left = 20 + rng.below(200); left > 0; --left) {
      members.push_back(rng.uniform() < 0.8);
      const Index family = rng.below(families.levels.size());
      families.values.push_back(static_cast<double>(family));
      family_sizes[family] += members.back() ? 1 : 0;
    }
    const bool by_family = round % 2 == 0;
    const Variable folds =
        draw_folds(members, by_family ? &families : nullptr, 2 + rng.below(9), round);

    std::vector<Index> sizes(folds.levels.size());
    std::set<std::pair<double, double>> places;
    for (Index individual = 0; individual < members.size(); ++individual) {
      BOOST_REQUIRE(std::isnan(folds.values[individual]) != members[individual]);
      if (!members[individual]) continue;
      ++sizes[static_cast<Index>(folds.values[individual])];
      places.emplace(families.values[individual], folds.values[individual]);
    }
    std::erase(family_sizes, 0);
    if (by_family) BOOST_TEST(places.size() == family_sizes.size());
    BOOST_TEST(std::ranges::min(sizes) > 0);
    BOOST_TEST(std::ranges::max(sizes) - std::ranges::min(sizes) <=
               (by_family ? std::ranges::max(family_sizes) : 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
