#include <boost/test/unit_test.hpp>

#include "engine/variational/approximation.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace variational_tests {

/// Linked markers with missing calls, one of them constant; a covariate; and two QTL on a polygenic
/// background.
struct Problem {
  Problem(Index rows, Index markers, Index seed, bool weighted)
      : rng(seed, Stream::genotypes),
        calls(random_calls(rows, markers, 0.9, 0.02, rng)),
        covariate(normals(rows, 1, rng)),
        weights(weighted ? arma::exp(normals(rows, 1, rng) / 2) : arma::mat()) {
    columns = standardised(calls).tail_cols(markers - 1);
    calls.col(0).ones();
    values = normals(rows, 1, rng) + covariate + 0.6 * columns.col(1) -
             0.4 * columns.col(markers - 2) +
             0.7 * columns * normals(markers - 1, 1, rng) / std::sqrt(markers);
  }

  /// With `breaks`, it is saved and loaded into a new job after every step.
  Snapshot fit(const Model& model, const PriorOptions& priors = {}, bool breaks = false) const {
    const Genotypes genotypes = store(calls);
    const Design design(genotypes, RowSet::all(calls.n_rows), basis_of(covariate, weights), 0, 1);
    Analyses analyses(std::array{&design}, {});
    const Trait trait = trait_of(values, analyses[0].design().covariates());
    const auto make = [&] {
      return std::make_unique<Approximation>(analyses, trait, model, priors, 10'000);
    };
    auto job = make();
    while (!job->is_finished()) {
      job->advance(0);
      if (!breaks || job->is_finished()) continue;
      const Snapshot state = job->save();
      job = make();
      job->load(state);
    }
    return job->findings();
  }

  Rng rng;
  arma::mat calls;
  arma::mat covariate;
  arma::vec weights;
  arma::mat columns;
  arma::vec values;
};

template <class Check>
static void for_each_model(Check check) {
  for (const Model& model : models()) {
    BOOST_TEST_CONTEXT(model.name) {
      if (model.variational.make != nullptr) check(model);
    }
  }
}

}  // namespace variational_tests

BOOST_AUTO_TEST_SUITE(variational_tests)

BOOST_AUTO_TEST_CASE(the_lower_bound_never_falls) {
  for (Index seed = 0; seed < 12; ++seed) {
    const Problem problem(20 + 30 * seed, seed % 3 == 0 ? 9 : 333, seed, seed % 2 == 0);
    for_each_model([&](const Model& model) {
      const Snapshot findings = problem.fit(model);
      BOOST_TEST(findings.at("converged")[0] == 1);
      BOOST_TEST(arma::diff(arma::vec(findings.at("bounds"))).min() > -1e-7);
    });
  }
}

BOOST_AUTO_TEST_CASE(a_fit_that_is_saved_and_loaded_keeps_its_bits) {
  const Problem problem(90, 150, 1, false);
  for_each_model(
      [&](const Model& model) { BOOST_CHECK(problem.fit(model, {}, true) == problem.fit(model)); });
}

BOOST_AUTO_TEST_CASE(ridge_has_the_exact_evidence_and_means_at_any_shape_and_heritability) {
  constexpr Index rows = 200;
  for (const Index round : {0, 1, 2}) {
    const bool weighted = round == 1;
    const Index markers = round == 2 ? 100 : 600;
    Problem problem(rows, markers, 2, weighted);
    if (round == 2) problem.values += 2 * problem.columns * normals(markers - 1, 1, problem.rng);
    const arma::vec roots =
        weighted ? arma::vec(arma::sqrt(problem.weights / arma::mean(problem.weights)))
                 : arma::vec(arma::ones(rows));
    const arma::mat x = arma::diagmat(roots) *
                        without_covariates(problem.columns, problem.covariate, problem.weights);
    const arma::vec y =
        std::sqrt(rows - 2) *
        arma::normalise(roots %
                        without_covariates(problem.values, problem.covariate, problem.weights));
    arma::vec eigenvalues;
    arma::mat axes;
    arma::eig_sym(eigenvalues, axes, x * x.t());
    const double typical = (rows - 2) / arma::accu(arma::square(x));
    const arma::vec ratios = typical * arma::logspace(-3, 5, 800);
    arma::vec masses = ratios;
    masses.transform([&](double ratio) {
      const double squares = arma::accu(arma::square(axes.t() * y) / (1 + ratio * eigenvalues));
      return std::exp(-arma::accu(arma::log1p(ratio * eigenvalues)) / 2 - std::log(ratio) / 2 -
                      typical / 4 / ratio -
                      (0.01 + (rows - 2) / 2.0) * std::log((0.02 + squares) / rows));
    });
    masses /= arma::accu(masses);
    const double mean_log = arma::dot(masses, arma::log(ratios));
    const double sd_log = std::sqrt(arma::dot(masses, arma::square(arma::log(ratios) - mean_log)));

    const Snapshot findings = problem.fit(*find_model("bayes-ridge"));
    const double ratio = findings.at("estimates")[0];
    BOOST_TEST(std::abs(std::log(ratio) - mean_log) < 3 * sd_log / std::sqrt(64));
    const arma::vec exact =
        arma::solve(x.t() * x + arma::eye(markers - 1, markers - 1) / ratio, x.t() * y);
    BOOST_TEST(arma::norm(arma::vec(findings.at("effects")).tail(markers - 1) - exact) <
               1e-4 * arma::norm(exact));
  }
}

BOOST_AUTO_TEST_SUITE_END()
