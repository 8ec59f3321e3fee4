#include <boost/test/unit_test.hpp>

#include "engine/sampling/chain.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace geweke_tests {

constexpr Index rows = 8;
constexpr Index markers = 5;
constexpr Index levels = 3;
const Index replicates = std::getenv("WINNOW_LONG_TESTS") == nullptr ? 4'000 : 60'000;
constexpr Index rounds = 25;

/// Every variance has this prior.
const std::vector<double> proper{3, 2};
static double draw_proper(Rng& rng) { return rng.inverse_gamma(proper[0], proper[1]); }

/// Draws a model's hyperparameters under their names in a snapshot, and returns the markers'
/// ratios.
using RatioPrior = std::function<arma::vec(Rng&, Snapshot&)>;

template <class Draw>
static arma::vec for_each_marker(Draw draw) {
  return arma::vec(markers).imbue(draw);
}

struct State {
  Snapshot positives;
  arma::vec effects = arma::zeros(markers);
  arma::vec random_effects;

  /// Bounded or logarithmic functions, and all their products.
  arma::vec statistics() const {
    arma::vec basic = arma::join_cols(arma::vec{1}, arma::tanh(effects), arma::tanh(random_effects),
                                      arma::log(arma::square(effects) + 1e-4));
    for (const auto& entry : positives)
      basic = arma::join_cols(basic, arma::log(arma::vec(entry.second)));
    return with_products(basic);
  }
};

/// Alternating "trait given parameters" with a sweep must leave the prior unchanged (Geweke 2004).
struct Problem {
  State from_prior() {
    State state;
    const double noise = draw_proper(rng);
    state.positives["residual_variance"] = {noise};
    state.effects =
        arma::sqrt(noise * ratio_prior(rng, state.positives)) % normals(markers, 1, rng);
    if (has_random_effects) {
      state.positives["random0_ratio"] = {draw_proper(rng)};
      state.random_effects =
          std::sqrt(noise * state.positives["random0_ratio"][0]) * normals(levels, 1, rng);
    }
    return state;
  }

  State sweep_on_a_fresh_trait(Analyses& analyses, const Model& model, const State& state,
                               Index step) {
    const arma::vec residual = projection * (std::sqrt(state.positives.at("residual_variance")[0]) *
                                             normals(rows, 1, rng));
    const arma::vec target = residual + columns * state.effects;
    const CovariateBasis& basis = analyses[0].design().covariates();
    const Response response{{target.begin(), target.end()}, {0, 0}, 1};
    Trait trait{"y", {}, basis, response};
    if (has_random_effects) trait.random_factors = {{"cage", levels, {0, 0, 0, 0, 1, 1, 2, 1}}};

    // The chain's trait leaves out the random effects, and so is its target.
    Chain chain(analyses, trait, model, priors, {2, step, 10, false});
    Snapshot snapshot = chain.save();
    nest("", state.positives, snapshot);
    snapshot["sweeps"] = {static_cast<double>(step % 2)};  // on either grid
    snapshot["visit_levels"] = {255, 100, 30, 200, 60};
    snapshot["proxy_set_sizes"] = {3, 2};
    snapshot["proxy_set_markers"] = {0, 2, 4, 1, 4};
    snapshot["random0_effects"].assign_range(state.random_effects);
    std::ranges::copy(residual, snapshot["residual"].begin());
    save_effects(list_effects({state.effects.begin(), markers}), snapshot);
    chain.load(snapshot);
    chain.advance(0);

    snapshot = chain.save();
    State next{.positives = {}, .random_effects = snapshot["random0_effects"]};
    for (const auto& entry : state.positives)
      next.positives[entry.first] = snapshot.at(entry.first);
    for (const Effect& effect : load_effects(snapshot)) next.effects[effect.marker] = effect.value;
    return next;
  }

  void check(const Model& model, Sampler sampler = Sampler::informed) {
    priors.priors.insert({{"residual_variance", proper}, {"cage_variance_ratio", proper}});
    projection = without_covariates(arma::eye(rows, rows), covariate, weights);
    columns = projection * standardised(calls);
    if (!weights.empty()) projection.each_row() /= arma::sqrt(weights).t();
    const Genotypes genotypes = store(calls);
    const Design design(genotypes, RowSet::all(rows), basis_of(covariate, weights), 0, 1);
    Analyses analyses(std::array{&design}, {.sampler = sampler});
    BOOST_REQUIRE(analyses[0].design().usable_markers() == markers);
    arma::running_stat_vec<arma::vec> differences;
    for (Index replicate = 0, step = 0; replicate < replicates; ++replicate) {
      State state = from_prior();
      for (Index round = 0; round < rounds; ++round)
        state = sweep_on_a_fresh_trait(analyses, model, state, step++);
      differences(state.statistics() - from_prior().statistics());
    }
    check_no_drift(differences);
  }

  void check_spike_slab(Sampler sampler) {
    priors.priors = {{"slab_variance_ratio", proper}, {"inclusion_probability", {2, 3}}};
    ratio_prior = [](Rng& random, Snapshot& state) {
      const double slab = draw_proper(random);
      const double in = random.gamma(2);
      const double out = random.gamma(3);
      state.insert({{"slab_variance_ratio", {slab}}, {"inclusion_odds", {in / out}}});
      return for_each_marker([&] { return random.uniform() < in / (in + out) ? slab : 0; });
    };
    check(*find_model("spike-slab"), sampler);
  }

  void check_ridge(Sampler sampler) {
    priors.priors = {{"variance_ratio", proper}};
    ratio_prior = [](Rng& random, Snapshot& state) {
      const double ratio = draw_proper(random);
      state["scale"] = {ratio};
      return for_each_marker([=] { return ratio; });
    };
    check(*find_model("bayes-ridge"), sampler);
  }

  void check_lasso(bool extended) {
    priors.priors = {{"lambda_squared", proper}};
    ratio_prior = [=](Rng& random, Snapshot& state) {
      const double lambda2 = random.gamma(proper[0]) / proper[1];
      state["scale"] = {1 / lambda2};
      return for_each_marker([&] {
        const double eta = extended ? state["etas"].emplace_back(random.exponential()) : 1;
        return random.exponential() / (lambda2 * eta / 2);
      });
    };
    check(*find_model(extended ? "extended-lasso" : "bayes-lasso"));
  }

  Rng rng{8, Stream::genotypes};
  arma::mat calls = random_calls(rows, markers, 0.8, 0.05, rng);
  arma::mat covariate = normals(rows, 1, rng);
  arma::vec weights;  ///< with a mean of 1
  bool has_random_effects = false;
  PriorOptions priors;
  RatioPrior ratio_prior;
  arma::mat projection;  ///< of standard normals onto residuals
  arma::mat columns;
};

}  // namespace geweke_tests

BOOST_FIXTURE_TEST_SUITE(geweke_tests, Problem)

BOOST_AUTO_TEST_CASE(plain_spike_slab_keeps_its_prior) { check_spike_slab(Sampler::plain); }
BOOST_AUTO_TEST_CASE(informed_spike_slab_keeps_its_prior) { check_spike_slab(Sampler::informed); }
BOOST_AUTO_TEST_CASE(plain_ridge_keeps_its_prior) { check_ridge(Sampler::plain); }
BOOST_AUTO_TEST_CASE(ridge_keeps_its_prior) { check_ridge(Sampler::informed); }
BOOST_AUTO_TEST_CASE(lasso_keeps_its_prior) { check_lasso(false); }
BOOST_AUTO_TEST_CASE(extended_lasso_keeps_its_prior) { check_lasso(true); }

BOOST_AUTO_TEST_CASE(adaptive_shrinkage_keeps_its_prior) {
  priors.priors = {{"ratio_scale", proper}};
  ratio_prior = [](Rng& random, Snapshot& state) {
    const double scale = random.gamma(proper[0]) / proper[1];
    state["scale"] = {1 / scale};
    return for_each_marker([&] { return random.inverse_gamma(1.5, scale); });
  };
  check(*find_model("adaptive-shrinkage"));
}

BOOST_AUTO_TEST_CASE(bayes_r_keeps_its_prior) {
  priors.priors = {{"genetic_variance_ratio", proper}, {"class_shares", {4, 2, 2, 3}}};
  priors.fixed = {{"class_sizes", {0.03, 0.3, 3}}};
  ratio_prior = [](Rng& random, Snapshot& state) {
    const double ratio = draw_proper(random);
    const arma::vec shares = arma::normalise(
        arma::vec{random.gamma(4), random.gamma(2), random.gamma(2), random.gamma(3)}, 1);
    state.insert(
        {{"genetic_variance_ratio", {ratio}}, {"class_shares", {shares.begin(), shares.end()}}});
    return for_each_marker([&] {
      return ratio * std::array{0.0, 0.03, 0.3, 3.0,
                                3.0}[arma::accu(arma::cumsum(shares) < random.uniform())];
    });
  };
  check(*find_model("bayes-r"));
}

BOOST_AUTO_TEST_CASE(random_effects_keep_their_prior) {
  has_random_effects = true;
  check_spike_slab(Sampler::informed);
}

BOOST_AUTO_TEST_CASE(weights_and_random_effects_keep_the_prior) {
  has_random_effects = true;
  weights = {0.2, 3, 1, 0.5, 0.3, 1.5, 0.9, 0.6};
  check_lasso(false);
}

BOOST_AUTO_TEST_SUITE_END()
