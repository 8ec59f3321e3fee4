#include <boost/test/unit_test.hpp>

#include "engine/sampling/chain.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace enumeration_tests {

constexpr Index rows = 200;
constexpr Index markers = 12;
constexpr Index chains = 20;
constexpr double included = 1;
constexpr double excluded = 100;
constexpr double slab_shape = 2;
constexpr double slab_scale = 0.3;

/// Per marker: PIP, mean effect, mean squared effect. Then each region's PIP, and the means of the
/// residual variance and of the covariate's effect. All on the standardised scale.
using Quantities = arma::vec;

/// Tight linkage with two identical markers, a covariate that is correlated with them, and missing
/// calls. The prior is sparse, so that informed visits skip most markers most of the time.
struct Problem {
  Problem() {
    calls.col(4) = calls.col(3);
    const arma::mat scaled = standardised(calls);
    covariate += 0.5 * scaled.col(1);
    trait += 0.5 * scaled.col(3) + 0.27 * scaled.col(9) + covariate;
  }

  /// Sums over all 4,096 models, and over the slab's variance on a grid.
  Quantities by_enumeration(const Partition& regions) const {
    const arma::mat columns = without_covariates(standardised(calls), covariate);
    const double freedom = rows - 2;
    const double scale = arma::norm(without_covariates(trait, covariate)) / std::sqrt(freedom);
    const arma::vec response = without_covariates(trait, covariate) / scale;
    const arma::mat gram = columns.t() * columns;
    const arma::vec scores = columns.t() * response;
    const arma::mat fixed = arma::join_rows(arma::ones(rows), covariate);
    const arma::rowvec slopes =
        arma::mat(arma::solve(fixed, arma::join_rows(standardised(calls), trait / scale))).row(1);
    constexpr double noise_shape = 0.01;
    constexpr double noise_scale = 0.01;

    Quantities sums(3 * markers + regions.size() + 2, arma::fill::zeros);
    double total = 0;
    for (Index model = 0; model < Index{1} << markers; ++model) {
      arma::vec is_in(markers);
      for (Index marker = 0; marker < markers; ++marker)
        is_in[marker] = static_cast<double>(model >> marker & 1);
      const arma::uvec in = arma::find(is_in);
      const double size = arma::accu(is_in);
      arma::vec eigenvalues;
      arma::mat axes;
      arma::eig_sym(eigenvalues, axes, arma::mat(gram(in, in)));
      for (const double slab : arma::vec(arma::logspace(-2.5, 4.5, 56))) {
        const arma::mat covariance = axes * arma::diagmat(1 / (eigenvalues + 1 / slab)) * axes.t();
        const arma::vec mean = covariance * scores(in);
        const double shape = noise_shape + freedom / 2;
        const double rate = noise_scale + (freedom - arma::dot(mean, scores(in))) / 2;
        const double weight = std::exp(
            -arma::accu(arma::log1p(slab * eigenvalues)) / 2 - shape * std::log(rate / shape) +
            std::lgamma(included + size) + std::lgamma(excluded + markers - size) -
            std::lgamma(excluded) - slab_shape * std::log(slab) - slab_scale / slab);
        const double noise = rate / (shape - 1);
        total += weight;
        sums(in) += weight;
        sums(in + markers) += weight * mean;
        sums(in + 2 * markers) += weight * (arma::square(mean) + noise * covariance.diag());
        for (Index region = 0; region < regions.size(); ++region) {
          sums[3 * markers + region] +=
              weight * is_in.subvec(regions[region].first, regions[region].last - 1).max();
        }
        sums.tail(2) += weight * arma::vec{noise, slopes[markers] - arma::dot(slopes(in), mean)};
      }
    }
    return sums / total;
  }

  Quantities by_one_chain(Analyses& analyses, Index number) const {
    constexpr Index burn_in = 2'000;
    constexpr Index kept = 150'000;
    const Trait fitted = trait_of(trait, analyses[0].design().covariates());
    const Response& response = fitted.response;
    Chain chain(analyses, fitted, *find_model("spike-slab"), priors, {1, number, burn_in, false});
    while (chain.steps_done() < burn_in + kept) chain.advance(0);

    const Snapshot findings = chain.findings(0, true);
    Quantities sums;
    for (const char* name : MarkerEstimates::names)
      sums = arma::join_cols(sums, arma::vec(findings.at(name)));
    const arma::vec means = arma::mean(
        arma::reshape(arma::vec(findings.at("draws")), 8, findings.at("draws").size() / 8), 1);
    return arma::join_cols(
        sums / kept, arma::vec(findings.at("region_counts")) / kept,
        arma::vec{means[5] / std::pow(response.scale, 2), means[7] / response.scale});
  }

  /// Independent chains give each estimate's standard error.
  void check(Sampler sampler, Storage storage) const {
    const Genotypes genotypes = store(calls, storage);
    const Design design(genotypes, RowSet::all(rows), basis_of(covariate), 0, 1);
    Analyses analyses(std::array{&design}, {.sampler = sampler});
    const Quantities exact = by_enumeration(analyses[0].regions());
    arma::mat estimates(exact.n_elem, chains);
    for (Index chain = 0; chain < chains; ++chain)
      estimates.col(chain) = by_one_chain(analyses, chain);
    const arma::vec errors = arma::abs(arma::mean(estimates, 1) - exact);
    const arma::vec standard_errors = arma::stddev(estimates, 0, 1) / std::sqrt(chains);
    BOOST_TEST_MESSAGE("exact PIPs " << exact.head(markers).t() << "errors "
                                     << errors.head(markers).t());

    BOOST_TEST(exact.head(markers).min() < 0.01, "some markers must be seldom visited");
    BOOST_TEST(standard_errors.max() < 0.01, "the test must be sharp");
    for (Index at = 0; at < exact.n_elem; ++at) {
      BOOST_TEST_INFO("quantity " << at << ", exactly " << exact[at]);
      BOOST_TEST(errors[at] < 4.5 * standard_errors[at] + 1e-5);
    }
  }

  Rng rng{7, Stream::genotypes};
  arma::mat calls = random_calls(rows, markers, 0.9, 0.03, rng);
  arma::mat covariate = normals(rows, 1, rng);
  arma::vec trait = normals(rows, 1, rng);
  PriorOptions priors{.priors = {{"inclusion_probability", {included, excluded}},
                                 {"slab_variance_ratio", {slab_shape, slab_scale}}}};
};

}  // namespace enumeration_tests

BOOST_FIXTURE_TEST_SUITE(enumeration_tests, Problem)

BOOST_AUTO_TEST_CASE(plain_sampler_matches_all_models) { check(Sampler::plain, Storage::packed); }

BOOST_AUTO_TEST_CASE(informed_sampler_matches_all_models) {
  check(Sampler::informed, Storage::packed);
}

BOOST_AUTO_TEST_CASE(odds_beyond_the_range_of_doubles_match_all_models) {
  trait += 6 * standardised(calls).col(3);
  check(Sampler::informed, Storage::packed);
}

BOOST_AUTO_TEST_CASE(dosages_match_all_models) {
  calls = 0.9 * calls + 0.02 * normals(rows, markers, rng);
  check(Sampler::informed, Storage::decimal);
}

BOOST_AUTO_TEST_SUITE_END()
