#include <cmath>

#include <boost/test/unit_test.hpp>

#include "engine/fitting/schedule.hpp"
#include "engine/random.hpp"
#include "engine/summaries/diagnostics.hpp"
#include "engine/summaries/fdr.hpp"

using namespace winnow;
using boost::test_tools::per_element;
using boost::unit_test::tolerance;

namespace summaries_tests {

constexpr Index chains = 4;
constexpr Index length = 200'000;

/// Stationary with variance 1.
static std::vector<double> autoregressive_chains(double correlation) {
  Rng rng(9, Stream::traits);
  std::vector<double> draws{rng.normal()};
  while (draws.size() < chains * length) {
    draws.push_back(correlation * draws.back() +
                    std::sqrt(1 - correlation * correlation) * rng.normal());
  }
  return draws;
}

}  // namespace summaries_tests

BOOST_AUTO_TEST_SUITE(summaries_tests)

BOOST_AUTO_TEST_CASE(effective_size_is_the_closed_form_of_an_autoregression) {
  for (const double correlation : {-0.3, 0.0, 0.9}) {
    const DrawSummary summary = summarise_draws(autoregressive_chains(correlation), chains);
    BOOST_TEST(std::abs(summary.ess / (chains * length * (1 - correlation) / (1 + correlation)) -
                        1) < 0.1);
    BOOST_TEST(summary.rhat < 1.005);
    BOOST_TEST(std::abs(summary.upper - 1.96) < 0.1);
  }
}

BOOST_AUTO_TEST_CASE(rhat_sees_a_chain_that_is_shifted_wider_or_drifting) {
  const auto rhat_after = [](auto change) {
    std::vector<double> draws = autoregressive_chains(0);
    for (Index at = 0; at < draws.size(); ++at) draws[at] = change(at, draws[at]);
    return summarise_draws(draws, chains).rhat;
  };
  BOOST_TEST(rhat_after([](Index at, double x) { return at < length ? x + 0.5 : x; }) > 1.02);
  BOOST_TEST(rhat_after([](Index at, double x) { return at < length ? 2 * x : x; }) > 1.02);
  BOOST_TEST(rhat_after([](Index at, double x) { return at % length < length / 2 ? x + 0.5 : x; }) >
             1.02);
}

BOOST_AUTO_TEST_CASE(constant_or_very_short_chains_have_no_diagnostics) {
  BOOST_TEST(std::isnan(summarise_draws(std::vector<double>(100, 3), 2).ess));
  BOOST_TEST(std::isnan(summarise_draws(std::vector<double>{1, 2, 3, 4}, 2).rhat));
}

BOOST_AUTO_TEST_CASE(q_values_are_running_means_of_the_error, *tolerance(1e-12)) {
  BOOST_TEST(bayesian_q_values(std::vector{0.90, 0.99, 0.50, 0.97}) ==
                 (std::vector{0.14 / 3, 0.01, 0.16, 0.02}),
             per_element());
}

BOOST_AUTO_TEST_CASE(ties_share_a_q_value, *tolerance(1e-12)) {
  BOOST_TEST(bayesian_q_values(std::vector{0.7, 1.0, 0.7}) == (std::vector{0.2, 0.0, 0.2}),
             per_element());
}

BOOST_AUTO_TEST_CASE(an_automatic_schedule_doubles_the_kept_sweeps_up_to_its_cap) {
  const Schedule schedule = Schedule::from({}, 500);
  BOOST_TEST(schedule.first_at_least(0) == 1500);
  BOOST_TEST(schedule.first_at_least(1501) == 2500);
  BOOST_TEST(schedule.first_at_least(4500) == 4500);
  BOOST_TEST(schedule.first_at_least(schedule.last_length - 1) == schedule.last_length);
}

BOOST_AUTO_TEST_SUITE_END()
