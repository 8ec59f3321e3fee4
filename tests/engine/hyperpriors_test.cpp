#include "engine/priors/hyperpriors.hpp"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <boost/test/unit_test.hpp>

using namespace winnow;

namespace hyperpriors_tests {
namespace {

/// The logarithms along a chain must have these moments, and neighbours a negative correlation.
template <class Redraw>
void check_chain(double mean, double variance, Redraw redraw) {
  constexpr Index steps = 400'000;
  double value = 1e6;
  for (Index step = 0; step < 300; ++step) value = redraw(value);
  std::array<double, 3> sums{};
  for (Index step = 0; step < steps; ++step) {
    const double before = (std::log(value) - mean) / std::sqrt(variance);
    value = redraw(value);
    sums[0] += before / steps;
    sums[1] += before * before / steps;
    sums[2] += before * (std::log(value) - mean) / std::sqrt(variance) / steps;
  }
  BOOST_CHECK_SMALL(sums[0], 0.004);
  BOOST_CHECK_SMALL(sums[1] - 1, 0.025);
  BOOST_CHECK_LT(sums[2], -0.5);
}

}  // namespace
}  // namespace hyperpriors_tests

BOOST_AUTO_TEST_SUITE(hyperpriors_tests)

BOOST_AUTO_TEST_CASE(over_relaxed_draws_keep_their_distributions) {
  using boost::math::digamma;
  using boost::math::trigamma;
  Rng rng(1, Stream::sweep);
  for (const double shape : {4.0, 30.0, 1e5}) {
    check_chain(std::log(3) - digamma(shape), trigamma(shape), [&](double variance) {
      return InverseGammaPrior{1, 2}.redraw(variance, {2 * shape - 2, 2}, rng);
    });
    check_chain(digamma(shape) - digamma(9.0), trigamma(shape) + trigamma(9.0),
                [&](double odds) { return BetaPrior{1, 2}.redraw_odds(odds, shape - 1, 7, rng); });
  }
}

BOOST_AUTO_TEST_SUITE_END()
