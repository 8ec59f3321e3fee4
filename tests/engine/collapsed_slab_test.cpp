#include "engine/sampling/collapsed_slab.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace collapsed_slab_tests {

/// The trait follows marker 0, which markers 1 and 2 mimic together; so strongly that a chain must
/// split and merge.
struct Mimicry {
  static constexpr Index size = 6;
  static constexpr Index responses = 2;
  static constexpr double slab = 0.5;

  Mimicry() {
    columns.col(0) = columns.col(1) + columns.col(2) + 0.12 * columns.col(0);
    columns.col(3) = columns.col(1) + 0.2 * columns.col(3);
    traits.each_col() += 0.3 * (columns.col(0) + columns.col(1) + columns.col(2));
    gram = columns.t() * columns;
    const arma::vec unbalanced = probabilities();
    prior_odds[0] *= unbalanced[0b110] / unbalanced[0b001];
  }

  /// Of each set, by its members' bits.
  arma::vec probabilities() const {
    arma::vec logs(1 << size, arma::fill::zeros);
    for (Index set = 1; set < logs.size(); ++set) {
      arma::uvec members;
      for (Index at = 0; at < size; ++at) {
        if ((set >> at & 1) != 0) members = arma::join_cols(members, arma::uvec{at});
      }
      const arma::mat precision =
          gram(members, members) + arma::eye(members.size(), members.size()) / slab;
      const arma::mat fits = columns.cols(members).t() * traits;
      logs[set] = arma::accu(arma::log(prior_odds(members))) +
                  arma::dot(fits, arma::solve(precision, fits)) / 2 -
                  responses / 2.0 * arma::log_det_sympd(slab * precision);
    }
    return arma::normalise(arma::exp(logs - logs.max()), 1);
  }

  Rng rng{3, Stream::genotypes};
  arma::mat columns = normals(100, size, rng);
  arma::mat traits = normals(100, responses, rng);
  arma::mat gram;
  arma::vec prior_odds{1e-6, 1e-3, 1e-3, 5e-4, 10, 0.1};
};

}  // namespace collapsed_slab_tests

BOOST_FIXTURE_TEST_SUITE(collapsed_slab_tests, Mimicry)

BOOST_AUTO_TEST_CASE(sets_are_visited_as_often_as_they_are_likely) {
  constexpr Index steps = 3'000'000;
  const arma::fmat rounded = arma::conv_to<arma::fmat>::from(gram);
  const arma::vec norms = gram.diag();
  const arma::mat first_scores = columns.t() * traits;
  arma::mat effects(size, responses, arma::fill::zeros);
  MarkerEstimates estimates;
  estimates.reset(size);
  CollapsedSlab moves;
  moves.prepare(responses, slab, 1);
  arma::vec shares(1 << size, arma::fill::zeros);
  for (Index step = 0; step < steps; ++step) {
    const arma::mat scores = first_scores - gram * effects;
    moves.move({size, norms.memptr(), prior_odds.memptr(), scores.memptr(), effects.memptr(),
                [&](Index at) { return rounded.colptr(at); },
                [&](Index at, std::span<const double> row) {
                  effects.row(at) = arma::rowvec(row.data(), responses);
                },
                estimates.pointers()},
               rng);
    Index set = 0;
    for (Index at = 0; at < size; ++at) set |= (effects(at, 0) != 0 ? 1U : 0U) << at;
    shares[set] += 1.0 / steps;
  }

  const arma::vec expected = probabilities();
  BOOST_REQUIRE(std::min(expected[0b001], expected[0b110]) > 0.05);
  BOOST_CHECK_LT(arma::abs(shares - expected).max(), 0.005);
  for (Index at = 0; at < size; ++at) {
    double inclusion = 0;
    for (Index set = 0; set < expected.size(); ++set)
      inclusion += (set >> at & 1) != 0 ? expected[set] : 0;
    BOOST_CHECK_LT(std::abs(estimates.pointers().inclusions[at] / steps - inclusion), 0.005);
  }
}

BOOST_AUTO_TEST_SUITE_END()
