#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/test/unit_test.hpp>

#include "tests/support/problem.hpp"

using namespace winnow;

namespace {

/// Drawn in pieces of awkward sizes.
template <class Fill, class Cdf>
void check_draws(Fill fill, Cdf cdf) {
  constexpr Index count = 400'000;
  const auto draw = [&] {
    Rng rng(1, Stream::sweep);
    arma::vec values(count);
    for (Index first = 0, size = 1; first < count; first += size, size = size * 7 % 201 + 1) {
      fill(rng, std::span(&values[first], std::min(size, count - first)));
    }
    return values;
  };
  arma::vec values = draw();
  test::on_every_instruction_set([&] { BOOST_TEST(arma::accu(draw() != values) == 0); });
  BOOST_TEST(arma::vec(arma::unique(values)).n_elem == count);

  values.transform(cdf);
  const double root = std::sqrt(count);
  // Kolmogorov's statistic passes 2 once in 1,500 times.
  BOOST_TEST(root * arma::abs(arma::sort(values) - arma::linspace(0, 1, count)).max() < 2);
  const arma::vec spread = arma::abs(values - 0.5);
  for (const arma::sword lag : {1, 16, 32, 64}) {
    for (const arma::vec& series : {values, spread}) {
      BOOST_TEST(root * std::abs(arma::as_scalar(arma::cor(series, arma::shift(series, lag)))) < 4);
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_tests)

BOOST_AUTO_TEST_CASE(uniforms_in_bulk_are_independent_and_uniform) {
  check_draws([](Rng& rng, auto values) { rng.fill_uniform(values); }, [](double x) { return x; });
}

BOOST_AUTO_TEST_CASE(normals_in_bulk_are_independent_and_normal) {
  check_draws([](Rng& rng, auto values) { rng.fill_normal(values); },
              [](double x) { return cdf(boost::math::normal(), x); });
}

BOOST_AUTO_TEST_CASE(gammas_in_bulk_are_independent_and_gamma) {
  for (const double shape : {1.0, 2.0, 2.5}) {
    check_draws([=](Rng& rng, auto values) { rng.fill_gamma(shape, values); },
                [=](double x) { return boost::math::gamma_p(shape, x); });
  }
}

BOOST_AUTO_TEST_SUITE_END()
