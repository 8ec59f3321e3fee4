#include "engine/summaries/p_values.hpp"

#include <numbers>

#include <boost/math/special_functions/beta.hpp>
#include <boost/test/unit_test.hpp>

using namespace winnow;

BOOST_AUTO_TEST_SUITE(p_values_tests)

// Long doubles reach 1e-4900, far into the range where the series take over.
BOOST_AUTO_TEST_CASE(t_tests_match_long_doubles) {
  for (const double df : {3.0, 50.0, 1000.0, 30'000.0, 4e6}) {
    for (const double target : {0.1, 5.0, 280.0, 300.0, 1000.0, 4000.0}) {
      const double share = -std::expm1(-2 * target * std::numbers::ln10 / df);
      if (share > 1 - 1e-12) continue;
      const long double p = boost::math::ibetac(0.5L, df / 2.0L, static_cast<long double>(share));
      BOOST_TEST(log10_p_of_share(share, df) == static_cast<double>(std::log10(p)),
                 boost::test_tools::tolerance(1e-11));
    }
  }
}

BOOST_AUTO_TEST_CASE(z_tests_match_long_doubles) {
  for (const double z : {0.3, -2.0, 36.0, 37.0, 60.0, -140.0}) {
    const long double p = std::erfc(std::abs(z) / std::numbers::sqrt2_v<long double>);
    BOOST_TEST(log10_p_of_z(z) == static_cast<double>(std::log10(p)),
               boost::test_tools::tolerance(1e-13));
  }
}

BOOST_AUTO_TEST_SUITE_END()
