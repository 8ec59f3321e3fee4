#include <cstdlib>

#include <boost/test/unit_test.hpp>

#include "engine/longitudinal/curve_models.hpp"
#include "engine/longitudinal/level_and_slope.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

BOOST_AUTO_TEST_SUITE(curve_geweke_tests)

static Visits one_to_three_visits(Index individuals) {
  Visits visits{{0}, {}, {}, 0, 2};
  for (Index individual = 0; individual < individuals; ++individual) {
    for (Index visit = individual % 4 == 1 ? 1 : 0; visit <= std::min<Index>(individual % 4, 2);
         ++visit)
      visits.times.push_back(static_cast<double>(visit));
    visits.starts.push_back(visits.times.size());
  }
  return visits;
}

/// The chain standardises the trait, so its state is read and written in that unit. The fixed
/// effects have a flat prior, and a truth of 0.
BOOST_AUTO_TEST_CASE(the_mixed_model_keeps_its_prior_with_one_to_three_visits) {
  constexpr Index rows = 10;
  constexpr Index markers = 3;
  Rng rng(3, Stream::genotypes);
  const arma::mat calls = random_calls(rows, markers, 0.9, 0, rng);
  const arma::mat columns = standardised(calls);
  const Genotypes genotypes = store(calls);
  const Design design(genotypes, RowSet::all(rows), CovariateBasis(rows, {}), 0, 1);
  Analysis analysis(design, {});
  Trait trait{.name = "y",
              .rows = {},
              .covariates = basis_of(normals(rows, 1, rng)),
              .response = {},
              .visits = one_to_three_visits(rows)};
  const arma::vec times =
      (arma::vec(trait.visits.times) - arma::mean(arma::vec(trait.visits.times))) /
      arma::stddev(arma::vec(trait.visits.times), 1);
  const PriorOptions priors{.priors = {{"inclusion_probability", {2, 3}},
                                       {"slab_variance", {3, 2}},
                                       {"individual_covariance", {6, 3}},
                                       {"residual_variance", {3, 2}}}};

  const auto statistics = [&](const Snapshot& state, double unit) {
    arma::mat effects(markers, 2, arma::fill::zeros);
    for (std::span rest(state.at("effects")); !rest.empty(); rest = rest.subspan(3))
      effects.row(static_cast<Index>(rest[0])) = unit * arma::rowvec{rest[1], rest[2]};
    const arma::vec covariance = unit * unit * arma::vec(state.at("covariance"));
    const arma::vec variances = arma::join_cols(
        unit * unit * arma::vec(state.at("slab_variances")),
        arma::vec{unit * unit * state.at("residual_variance")[0], covariance[0], covariance[3]},
        arma::vec(state.at("odds")));
    return with_products(arma::join_cols(arma::vec{1, std::tanh(covariance[1])},
                                         arma::log(variances), arma::tanh(effects.as_col()),
                                         arma::log(arma::square(effects.as_col()) + 1e-3)));
  };

  arma::running_stat_vec<arma::vec> differences;
  for (Index replicate = 0;
       replicate < (std::getenv("WINNOW_LONG_TESTS") == nullptr ? 5'000UZ : 100'000UZ);
       ++replicate) {
    const double noise = rng.inverse_gamma(3, 2);
    const arma::mat deviates = normals(6, 2, rng);
    const arma::mat covariance = 3 * arma::inv_sympd(deviates.t() * deviates);
    const arma::vec slabs{rng.inverse_gamma(3, 2), rng.inverse_gamma(3, 2)};
    const arma::vec odds{rng.gamma(2) / rng.gamma(3), rng.gamma(2) / rng.gamma(3)};
    arma::mat effects(markers, 2);
    for (Index at = 0; at < effects.n_elem; ++at)
      effects[at] = rng.uniform() * (1 + odds[at / markers]) < 1
                        ? 0
                        : std::sqrt(slabs[at / markers]) * rng.normal();
    const arma::mat lines = columns * effects + normals(rows, 2, rng) * arma::chol(covariance);
    trait.visits.values.clear();
    for (Index individual = 0; individual < rows; ++individual) {
      for (Index at = trait.visits[individual].first; at < trait.visits[individual].last; ++at) {
        trait.visits.values.push_back(lines(individual, 0) + lines(individual, 1) * times[at] +
                                      std::sqrt(noise) * rng.normal());
      }
    }

    const LevelAndSlope curves(trait);
    const double unit = curves.model().unit();
    const auto chain = mixed_chain(analysis, trait, priors, {1, replicate, 0, false});
    Snapshot state = chain->save();
    state["residual_variance"] = {noise / (unit * unit)};
    state["covariance"] = flat(covariance / (unit * unit));
    state["slab_variances"] = flat(slabs / (unit * unit));
    state["odds"] = flat(odds);
    state["visit_levels"] = flat(arma::round(arma::linspace(50, 255, markers)));
    // The mean curve's functions are orthogonal, and must give back what centring took away.
    const arma::vec zero = arma::zeros(state["fixed"].size());
    const arma::vec mean(curves.describe(zero).at("curve_mean"));
    for (Index at = 0; at < mean.n_elem; ++at) {
      arma::vec one = zero;
      one[at] = 1;
      state["fixed"][at] =
          -arma::dot(arma::vec(curves.describe(one).at("curve_mean")) - mean, mean) / (unit * unit);
    }
    std::fill(state["fixed"].begin() + 3, state["fixed"].end(), 0);
    std::ranges::copy(arma::vec(columns * effects.col(0) / unit), state["levels"].begin());
    std::ranges::copy(arma::vec(columns * effects.col(1) / unit), state["slopes"].begin());
    for (const Index marker : arma::uvec(arma::find(arma::any(effects, 1))))
      state["effects"].insert(
          state["effects"].end(),
          {static_cast<double>(marker), effects(marker, 0) / unit, effects(marker, 1) / unit});
    chain->load(state);
    for (Index sweep = 0; sweep < 20; ++sweep) chain->advance(0);
    differences(statistics(chain->save(), unit) - statistics(state, unit));
  }
  check_no_drift(differences);
}

BOOST_AUTO_TEST_SUITE_END()
