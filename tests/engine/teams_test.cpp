#include <boost/test/unit_test.hpp>

#include "engine/parallel/team_plan.hpp"

using namespace winnow;

BOOST_AUTO_TEST_SUITE(teams_tests)

constexpr Cluster sixteen{.ranks = 16, .memory_bytes = 1000};

static TeamShape shape_for(const Workload& work, const Cluster& cluster = sixteen) {
  return plan_teams(work, cluster, {}, {}).shape;
}

BOOST_AUTO_TEST_CASE(teams_are_as_small_as_memory_allows) {
  BOOST_TEST(shape_for({.jobs = 100, .useful_ranks_per_job = 8, .genotype_bytes = 500}).ranks() ==
             1);
  BOOST_TEST(shape_for({.jobs = 100, .useful_ranks_per_job = 8, .genotype_bytes = 2000}).ranks() ==
             3);
}

BOOST_AUTO_TEST_CASE(teams_grow_when_ranks_outnumber_jobs_as_far_as_that_helps) {
  BOOST_TEST(shape_for({.jobs = 4, .useful_ranks_per_job = 8}).ranks() == 4);
  BOOST_TEST(shape_for({.jobs = 1, .useful_ranks_per_job = 2}).ranks() == 2);
}

BOOST_AUTO_TEST_CASE(a_team_divides_the_individuals_first) {
  const TeamShape shape =
      shape_for({.useful_ranks_per_job = 16, .most_sample_shards = 99, .useful_sample_shards = 6});
  BOOST_TEST(shape.sample_shards == 4);
  BOOST_TEST(shape.marker_shards == 4);
}

BOOST_AUTO_TEST_CASE(neighbours_share_a_copy_before_they_divide_it) {
  const Workload work{.jobs = 100, .genotype_bytes = 2000};
  const TeamPlan plan = plan_teams(work, {16, 1000, 4, 2000}, {}, {});
  BOOST_TEST(plan.shape.ranks() == 1);
  BOOST_TEST(plan.holders == 4);
  BOOST_TEST(shape_for(work, {16, 1000, 4, 1999}).ranks() == 3);
}

BOOST_AUTO_TEST_SUITE_END()
