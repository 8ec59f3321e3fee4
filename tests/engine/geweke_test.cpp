#include <boost/test/unit_test.hpp>

#include "engine/priors/spike_slab.hpp"
#include "engine/sampling/chain.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace {

constexpr Index rows = 8;
constexpr Index markers = 5;
constexpr Index replicates = 12'000;
constexpr InverseGammaPrior noise_prior{3, 2};
constexpr SpikeSlabPrior prior{{3, 2}, 2, 3};

struct State {
  double noise = 0;
  double slab = 0;
  double odds = 0;
  arma::vec effects = arma::zeros(markers);

  static State from_prior(Rng& rng) {
    State state{rng.inverse_gamma(noise_prior.shape, noise_prior.scale),
                rng.inverse_gamma(prior.slab.shape, prior.slab.scale)};
    const double inclusion = rng.beta(prior.included, prior.excluded);
    state.odds = inclusion / (1 - inclusion);
    for (double& effect : state.effects) {
      if (rng.uniform() < inclusion) effect = std::sqrt(state.noise * state.slab) * rng.normal();
    }
    return state;
  }

  /// Bounded or logarithmic functions, and all their products.
  arma::vec statistics() const {
    const arma::vec basic =
        arma::join_cols(arma::vec{1, std::log(noise), std::log(slab), std::log(odds)},
                        arma::tanh(effects), arma::abs(arma::sign(effects)));
    const arma::mat products = basic * basic.t();
    return arma::vec(products(arma::trimatu_ind(arma::size(products))))
        .tail(basic.n_elem * (basic.n_elem + 1) / 2 - 1);
  }
};

/// Alternating "trait given parameters" with a sweep must leave the prior unchanged (Geweke 2004).
struct Problem {
  State sweep_on_a_fresh_trait(Analysis& analysis, const State& state, Index step) {
    const arma::vec genetic = columns * state.effects;
    const arma::vec trait = genetic + std::sqrt(state.noise) * normals(rows, 1, rng);
    const CovariateBasis& basis = analysis.design().covariates();
    Response response{{trait.begin(), trait.end()}, {}, 1};
    response.coordinates = basis.project_out(response.values);
    const arma::vec residual = arma::vec(response.values) - genetic;

    Chain chain(analysis, GaussianLikelihood(analysis.design(), response, noise_prior),
                make_spike_slab(prior, analysis), {2, step, 0});
    Snapshot snapshot = chain.save();
    snapshot["sweeps"] = {static_cast<double>(step % 2)};  // on either grid
    snapshot["visit_levels"] = {255, 100, 30, 200, 60};
    snapshot["proxy_set_sizes"] = {3, 2};
    snapshot["proxy_set_markers"] = {0, 2, 4, 1, 4};
    snapshot["residual_variance"] = {state.noise};
    snapshot["slab_variance_ratio"] = {state.slab};
    snapshot["inclusion_odds"] = {state.odds};
    std::ranges::copy(residual, snapshot["residual"].begin());
    snapshot["residual_coordinates"] = {
        arma::dot(residual, arma::vec(basis.direction(0).data(), rows))};
    for (const Index marker : arma::uvec(arma::find(state.effects))) {
      snapshot["effect_markers"].push_back(static_cast<double>(marker));
      snapshot["effect_values"].push_back(state.effects[marker]);
    }
    chain.load(snapshot);
    chain.advance(0);

    snapshot = chain.save();
    State next{snapshot["residual_variance"][0], snapshot["slab_variance_ratio"][0],
               snapshot["inclusion_odds"][0]};
    next.effects(arma::conv_to<arma::uvec>::from(snapshot["effect_markers"])) =
        arma::vec(snapshot["effect_values"]);
    return next;
  }

  void check(Sampler sampler) {
    const Genotypes genotypes = store(calls);
    Analysis analysis(genotypes, all_rows(rows), basis_of(covariate), {.sampler = sampler});
    BOOST_REQUIRE(analysis.design().usable_markers() == markers);
    arma::running_stat_vec<arma::vec> differences;
    for (Index replicate = 0, step = 0; replicate < replicates; ++replicate) {
      State state = State::from_prior(rng);
      for (Index round = 0; round < 25; ++round)
        state = sweep_on_a_fresh_trait(analysis, state, step++);
      differences(state.statistics() - State::from_prior(rng).statistics());
    }
    const double largest_z =
        arma::abs(differences.mean() / differences.stddev()).max() * std::sqrt(replicates);
    BOOST_TEST_MESSAGE("largest |z| " << largest_z);
    BOOST_TEST(largest_z < 4);
  }

  Rng rng{8, Stream::genotypes};
  arma::mat calls = random_calls(rows, markers, 0.8, 0.05, rng);
  arma::mat covariate = normals(rows, 1, rng);
  arma::mat columns = standardised(calls);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(geweke_tests, Problem)

BOOST_AUTO_TEST_CASE(plain_sweeps_keep_the_prior) { check(Sampler::plain); }

BOOST_AUTO_TEST_CASE(informed_sweeps_keep_the_prior) { check(Sampler::informed); }

BOOST_AUTO_TEST_SUITE_END()
