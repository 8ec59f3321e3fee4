#include "engine/parallel/teams.hpp"

#include <boost/test/unit_test.hpp>

using namespace winnow;

BOOST_AUTO_TEST_SUITE(teams_tests)

BOOST_AUTO_TEST_CASE(teams_are_as_small_as_memory_allows) {
  BOOST_TEST(choose_shards({.jobs = 100, .useful_ranks_per_job = 8, .genotype_bytes = 500}, 16,
                           1000) == 1);
  BOOST_TEST(choose_shards({.jobs = 100, .useful_ranks_per_job = 8, .genotype_bytes = 2000}, 16,
                           1000) == 3);
}

BOOST_AUTO_TEST_CASE(teams_grow_when_ranks_outnumber_jobs_as_far_as_that_helps) {
  BOOST_TEST(choose_shards({.jobs = 4, .useful_ranks_per_job = 8, .genotype_bytes = 1}, 16, 1000) ==
             4);
  BOOST_TEST(choose_shards({.jobs = 1, .useful_ranks_per_job = 2, .genotype_bytes = 1}, 16, 1000) ==
             2);
}

BOOST_AUTO_TEST_SUITE_END()
