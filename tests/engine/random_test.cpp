#include <armadillo>

#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/test/unit_test.hpp>

#include "engine/block_ciphers.hpp"
#include "engine/random_pool.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;

namespace random_tests {

/// Drawn in pieces of awkward sizes.
template <class Fill, class Cdf>
static void check_draws(Fill fill, Cdf cdf) {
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

}  // namespace random_tests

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

BOOST_AUTO_TEST_CASE(polya_gamma_draws_have_their_laplace_transform_and_moments) {
  constexpr Index count = 400'000;
  RandomPool random(Rng(1, Stream::sweep));
  for (const double tilt : {0.0, 0.5, -1.5, 3.1, 3.2, 12.0, -80.0}) {
    arma::vec draws(count);
    draws.imbue([&] { return random.polya_gamma(tilt); });
    const auto has_mean = [](const arma::vec& values, double mean) {
      return std::abs(arma::mean(values) - mean) < 4 * arma::stddev(values) / std::sqrt(count);
    };
    BOOST_TEST(has_mean(draws, tilt == 0 ? 0.25 : std::tanh(tilt / 2) / (2 * tilt)));
    if (tilt == 0) BOOST_TEST(has_mean(arma::square(draws - 0.25), 1.0 / 24));
    for (const double rate : {1.0, 10.0, 60.0}) {
      BOOST_TEST(has_mean(arma::exp(-rate * draws),
                          std::cosh(tilt / 2) / std::cosh(std::sqrt(tilt * tilt / 4 + rate / 2))));
    }
  }
}

BOOST_AUTO_TEST_CASE(positive_normals_have_their_mean_far_into_the_tail) {
  constexpr Index count = 100'000;
  RandomPool random(Rng(2, Stream::sweep));
  for (const double mean : {3.0, 0.2, -0.5, -4.0, -60.0}) {
    arma::vec draws(count);
    draws.imbue([&] { return random.positive_normal(mean); });
    const double exact =
        mean + std::exp(-mean * mean / 2 - log_normal_cdf(mean)) / std::sqrt(2 * arma::datum::pi);
    BOOST_TEST(std::abs(arma::mean(draws) - exact) < 4 * arma::stddev(draws) / std::sqrt(count));
  }
}

BOOST_AUTO_TEST_CASE(the_generators_are_those_of_random123) {
  Rng rng(9, Stream::start);
  for (Index round = 0; round < 100; ++round) {
    const RandomBlock words{rng(), rng(), rng(), rng()};
    const RandomKey key{rng(), rng()};
    const r123array4x64 counter{{words[0], words[1], words[2], words[3]}};
    BOOST_TEST(
        std::ranges::equal(philox(words, key), r123::Philox4x64{}(counter, {{key[0], key[1]}}).v));
    BOOST_TEST(std::ranges::equal(threefry(words, key),
                                  r123::Threefry4x64{}(counter, {{key[0], key[1], 0, 0}}).v));
  }
}

BOOST_AUTO_TEST_SUITE_END()
