#include <atomic>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "engine/error.hpp"
#include "engine/parallel/replicates.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/scan/largest_lods.hpp"
#include "engine/selection/p_value_rules.hpp"
#include "engine/selection/reweighted_lasso.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace resampling_tests {

struct Memory final : Supervisor {
  Request poll() override { return stops ? Request::stop : Request::carry_on; }
  void store(const std::string& /*job*/, const Snapshot& state) override { stored = state; }
  Snapshot restore(const std::string& /*job*/) override { return stored; }
  void archive(const std::string& /*job*/, const Snapshot& outcomes) override {
    archived = outcomes;
  }
  Snapshot recall(const std::string& /*job*/) override { return archived; }

  std::atomic<bool> stops = false;
  Snapshot stored;
  Snapshot archived;
};

static std::vector<Outcome> squares(Index count, Index threads, Supervisor& supervisor,
                                    const std::function<void(Index)>& before) {
  const auto hire = [&](const Crew& /*crew*/) -> ReplicateTask::Work {
    return singly([&](Index replicate) {
      before(replicate);
      return Outcome{std::pow(replicate, 2)};
    });
  };
  return run_replicates({"job", count, 1, hire}, Teams(Communicator()), threads, supervisor);
}

static void check_largest_lods(Index rows, Index markers, double missing_rate, double outlier,
                               Storage storage) {
  Rng rng(rows, Stream::traits);
  const arma::mat calls = random_calls(rows, markers, 0.8, missing_rate, rng);
  const arma::uvec members = arma::find(normals(rows, 1, rng) < 1.3);
  const arma::mat covariates =
      normals(members.n_elem, 2, rng) + standardised(calls.rows(members)).eval().head_cols(2);
  arma::mat traits = normals(members.n_elem, 20, rng);
  traits.row(5) *= outlier;
  traits = without_covariates(traits, covariates);
  const arma::mat correlations =
      arma::normalise(without_covariates(standardised(calls.rows(members)), covariates)).t() *
      arma::normalise(traits);
  const arma::rowvec expected = -0.5 * static_cast<double>(members.n_elem) *
                                arma::log10(1 - arma::max(arma::square(correlations)));

  const Genotypes genotypes = store(calls, storage);
  const Design design(genotypes, RowSet({members.begin(), members.end()}, rows),
                      basis_of(covariates), 0, 1);
  std::vector<std::vector<double>> columns;
  traits.each_col(
      [&](const arma::vec& trait) { columns.emplace_back(trait.begin(), trait.end()); });
  const arma::rowvec squares = arma::sum(arma::square(traits));
  on_every_instruction_set([&] {
    const arma::rowvec found(
        LargestLods(design, 1 + rows % 2).of(columns, squares, design.norms(), [] {}));
    BOOST_TEST(arma::abs(found / expected - 1).max() < 1e-11);
  });
}

}  // namespace resampling_tests

BOOST_AUTO_TEST_SUITE(resampling_tests)

BOOST_AUTO_TEST_CASE(permutations_are_uniform_within_strata_when_rows_are_absent) {
  const std::vector<Index> strata{0, 1, 0, 1, 0, 2, 0, 1, 0};
  const std::vector<Index> rows{0, 1, 2, 5, 6, 7, 8};
  const Shuffler shuffler({.seed = 3, .stratum_of = strata}, rows, strata.size());
  std::map<std::vector<Index>, double> counts;
  for (Index replicate = 0; replicate < 48'000; ++replicate) ++counts[shuffler.order(replicate)];
  BOOST_TEST(counts.size() == 48);
  BOOST_TEST(std::pow(10, shuffler.log10_permutations()) == 48.0,
             boost::test_tools::tolerance(1e-12));
  double chi_square = 0;
  for (const auto& [order, count] : counts) {
    for (Index at = 0; at < rows.size(); ++at)
      BOOST_TEST(strata[rows[order[at]]] == strata[rows[at]]);
    chi_square += std::pow(count - 1000, 2) / 1000;
  }
  BOOST_TEST(chi_square < 83);  // the 0.999 quantile at 47 degrees of freedom
}

BOOST_AUTO_TEST_CASE(rough_products_never_miss_the_largest_lod) {
  check_largest_lods(29, 70, 0, 1, Storage::packed);
  check_largest_lods(300, 5000, 0.01, 1, Storage::packed);
  check_largest_lods(401, 4500, 0.2, 300, Storage::packed);
  check_largest_lods(6001, 400, 0.005, 30, Storage::packed);
  check_largest_lods(300, 700, 0.05, 30, Storage::dense);
}

BOOST_AUTO_TEST_CASE(ties_and_failures_count_against_significance) {
  std::vector<Outcome> outcomes{{}, {NAN}};
  for (int value = 1; value <= 97; ++value) outcomes.push_back({static_cast<double>(value)});
  const NullDistribution distribution(outcomes, 0);
  BOOST_TEST(distribution.failed() == 2);
  BOOST_TEST(distribution.adjusted_p(1000) == 0.03);
  BOOST_TEST(distribution.adjusted_p(97 + 1e-12) == 0.04);
  BOOST_TEST(distribution.threshold(0.05) == 95);
  BOOST_TEST(!distribution.is_significant(95, 0.05));
  BOOST_TEST(distribution.is_significant(95.001, 0.05));
  BOOST_TEST(!distribution.is_significant(1000, 0.02));
  BOOST_TEST(NullDistribution::tail_size(0.05, 18) == 0);
  BOOST_TEST(NullDistribution::tail_size(0.29, 99) == 29);
}

BOOST_AUTO_TEST_CASE(a_failed_replicate_keeps_its_place) {
  Supervisor nobody;
  const std::vector<Outcome> outcomes = squares(9, 2, nobody, [](Index replicate) {
    if (replicate == 4) throw InputError("no fit");
  });
  for (Index at = 0; at < 9; ++at)
    BOOST_TEST(outcomes[at] == (at == 4 ? Outcome{} : Outcome{std::pow(at, 2)}));
}

BOOST_AUTO_TEST_CASE(other_crews_take_all_the_rest_while_one_is_slow) {
  Supervisor nobody;
  std::atomic<Index> done = 0;
  squares(50, 2, nobody, [&](Index replicate) {
    for (Index waits = 0; replicate == 0 && done < 49 && waits < 30'000; ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (replicate == 0) BOOST_TEST(done == 49);
    ++done;
  });
}

BOOST_AUTO_TEST_CASE(no_replicate_is_repeated_after_a_stop_or_in_an_extension) {
  Memory memory;
  std::vector<int> runs(30);
  const auto count = [&](Index replicate) {
    ++runs[replicate];
    memory.stops = replicate == 6;
  };
  BOOST_CHECK_THROW(squares(10, 1, memory, count), Stopped);
  memory.stops = false;
  squares(10, 1, memory, count);
  memory.stored = {};
  BOOST_TEST(squares(30, 1, memory, count)[3][0] == 9);
  BOOST_TEST(squares(5, 1, memory, count).size() == 5);
  BOOST_TEST(squares(30, 1, memory, count)[29][0] == 841);
  BOOST_TEST(runs == std::vector<int>(30, 1));
}

BOOST_AUTO_TEST_CASE(splits_combine_as_by_hand, *boost::unit_test::tolerance(1e-4)) {
  const auto p_of = [](Index listed, Index splits) {
    return std::pow(10, log10_p_of_splits(std::vector(listed, -3.0), splits));
  };
  BOOST_TEST(p_of(100, 100) == 0.003996);
  BOOST_TEST(p_of(5, 100) == 20 * 0.003996);
  BOOST_TEST(p_of(4, 100) == 1.0);
  BOOST_TEST(p_of(1, 1) == 0.001);
  const arma::vec holm =
      arma::exp10(arma::vec(log10_holm(arma::log10(arma::vec{0.04, 0.01, 1, 0.011}).eval(), 4)));
  BOOST_TEST(arma::abs(holm - arma::vec{0.08, 0.04, 1, 0.04}).max() < 1e-12);
}

BOOST_AUTO_TEST_CASE(a_perturbed_fit_meets_its_optimality_conditions) {
  Rng rng(5, Stream::traits);
  const arma::mat calls = random_calls(200, 30, 0.5, 0, rng);
  const arma::mat x = standardised(calls);
  const arma::mat covariates = normals(200, 1, rng) + x.col(0);
  const arma::vec y = 3 * (x.col(2) - 0.5 * x.col(20) + covariates + normals(200, 1, rng));
  Trait trait = trait_of(y, basis_of(covariates));
  trait.observed.assign_range(y);
  const Genotypes genotypes = store(calls);
  const Design design(genotypes, RowSet::all(200), trait.covariates, 0, 1);
  const auto fit = [&](ReweightedLasso& lasso, const arma::vec& factors) {
    arma::vec effects(30, arma::fill::zeros);
    for (const auto& [marker, effect] : lasso.fit(design, trait, factors, 0, 1))
      effects[marker] = effect / design.scales()[marker];
    return effects;
  };
  // A first lambda of 0 makes the first fit weighted least squares.
  ReweightedLasso lasso{0, 0.4};
  const arma::vec original = fit(lasso, arma::ones(200));
  BOOST_TEST(arma::abs(fit(lasso, arma::ones(200)) - original).max() == 0);

  arma::vec factors(200);
  rng.fill_gamma(1, factors);
  factors *= 1.5;
  const auto least_squares = [&](const arma::vec& weights) -> arma::vec {
    const arma::mat own = without_covariates(x, covariates, weights);
    return arma::solve(own.t() * arma::diagmat(weights) * own, own.t() * (weights % y));
  };
  const arma::vec penalties = 0.4 / arma::abs(least_squares(factors)) /
                              arma::mean(1 / arma::abs(least_squares(arma::ones(200))));
  const arma::vec effects = fit(lasso, factors);
  const arma::vec slopes = x.t() *
                           (factors % without_covariates(y - x * effects, covariates, factors)) /
                           200 / penalties;
  BOOST_TEST(arma::abs(slopes).max() < 1 + 1e-4);
  BOOST_TEST(arma::abs((slopes - arma::sign(effects)) % arma::sign(effects)).max() < 1e-4);
  BOOST_TEST((arma::accu(effects != 0) >= 2 && arma::accu(effects == 0) >= 2));
}

BOOST_AUTO_TEST_SUITE_END()
