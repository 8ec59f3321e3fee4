#include "engine/data/design_algebra.hpp"

#include <boost/test/unit_test.hpp>

#include "engine/error.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace design_algebra_tests {

struct Shape {
  Index rows;
  double missing_rate;
  Index covariates;
  double spread_of_log_weights = 0;
};

/// One tile, several panels, missing calls from none through listed and overflowing to common.
constexpr std::array shapes{Shape{29, 0, 0},           Shape{300, 0.01, 1},
                            Shape{777, 0.2, 5},        Shape{11'000, 0, 2},
                            Shape{11'000, 0.006, 4},   Shape{16'001, 0.02, 9},
                            Shape{300, 0.01, 0, 0.25}, Shape{6000, 0.1, 3, 1.2}};

struct Products {
  arma::vec scores;
  arma::vec gram;
  arma::vec scores_after_update;
  arma::vec scores_after_many;
  arma::vec norms;
  arma::vec squares;  ///< under the trait as weights
};

/// A problem in which a tenth of the stored rows are left out.
struct Problem {
  explicit Problem(const Shape& shape)
      : calls(random_calls(shape.rows, 70, 0.5, shape.missing_rate, rng)),
        members(arma::find(normals(shape.rows, 1, rng) < 1.3)),
        covariates(normals(members.n_elem, shape.covariates, rng) + 3),
        weights(
            shape.spread_of_log_weights > 0
                ? arma::normalise(
                      arma::exp(normals(members.n_elem, 1, rng) * shape.spread_of_log_weights), 1) *
                      static_cast<double>(members.n_elem)
                : arma::mat()),
        trait(without_covariates(normals(members.n_elem, 1, rng), covariates, weights)) {
    for (Index marker = 0; marker < 69; ++marker) many.push_back({marker, 0.01 * rng.normal()});
  }

  Products by_matrices() const {
    const arma::mat all =
        without_covariates(standardised(calls.rows(members)), covariates, weights);
    arma::mat weighted = all;
    if (!weights.empty()) weighted.each_col() %= weights;
    const arma::mat chosen = weighted.cols(arma::conv_to<arma::uvec>::from(markers));
    arma::vec left = trait - 0.7 * all.col(3) + 0.2 * all.col(40);
    for (const Effect& effect : many) left -= effect.value * all.col(effect.marker);
    return {
        chosen.t() * trait,
        arma::vectorise(chosen.t() * all.cols(arma::uvec{3, 40})),
        chosen.t() * (trait - 0.7 * all.col(3) + 0.2 * all.col(40)),
        chosen.t() * left,
        arma::sum(all % weighted).t(),
        arma::square(standardised(calls.submat(members, arma::conv_to<arma::uvec>::from(markers))))
                .t() *
            trait};
  }

  Products by_engine(Storage storage, Index threads) const {
    const Genotypes genotypes = store(calls, storage);
    const Design design(genotypes, RowSet({members.begin(), members.end()}, calls.n_rows),
                        basis_of(covariates, weights), 0, threads);
    DesignAlgebra algebra(design, threads);
    Residual residual = design.residual_of({trait.begin(), trait.end()});
    Products products{
        arma::vec(markers.size()), arma::vec(2 * markers.size()),        arma::vec(markers.size()),
        arma::vec(markers.size()), arma::vec(design.norms().data(), 70), arma::vec(markers.size())};
    const auto all_of = [](arma::vec& values) { return std::span(values.begin(), values.end()); };
    algebra.weighted_squares(residual.unprojected, markers, all_of(products.squares));
    algebra.subtract_and_score({}, residual, markers, all_of(products.scores));
    algebra.gram(std::vector<Index>{3, 40}, markers, all_of(products.gram));
    algebra.subtract(std::vector<Effect>{{3, 0.7}}, residual);
    algebra.subtract_and_score(std::vector<Effect>{{40, -0.2}}, residual, markers,
                               all_of(products.scores_after_update));
    algebra.subtract_and_score(many, residual, markers, all_of(products.scores_after_many));
    return products;
  }

  Rng rng{3, Stream::genotypes};
  arma::mat calls;
  arma::uvec members;
  arma::mat covariates;
  arma::vec weights;
  arma::vec trait;
  std::vector<Effect> many;
  std::vector<Index> markers = [] {
    std::vector<Index> most;
    for (Index marker = 0; marker < 70; marker += 1 + marker % 5 / 4) most.push_back(marker);
    return most;
  }();
};

static double distance(const arma::vec& first, const arma::vec& second) {
  return arma::abs(first - second).max();
}

}  // namespace design_algebra_tests

BOOST_AUTO_TEST_SUITE(design_algebra_tests)

BOOST_AUTO_TEST_CASE(products_are_those_of_the_explicit_matrix) {
  for (const Shape& shape : shapes) {
    const Problem problem(shape);
    const Products expected = problem.by_matrices();
    const auto rows = static_cast<double>(shape.rows);
    for (const Storage storage : {Storage::packed, Storage::dense, Storage::decimal}) {
      BOOST_TEST_CONTEXT(shape.rows << " rows, missing rate " << shape.missing_rate) {
        const Products found = problem.by_engine(storage, 1);
        // Rounding to 2^-19 at most has a standard deviation of 6e-7 in each row. A weighted
        // vector's unit grows with the weights.
        const double heaviest = problem.weights.empty() ? 1 : problem.weights.max();
        const double rounding = 3e-6 * std::sqrt(rows) * heaviest;
        BOOST_TEST(distance(found.scores, expected.scores) < rounding);
        BOOST_TEST(distance(found.scores_after_update, expected.scores_after_update) < rounding);
        BOOST_TEST(distance(found.scores_after_many, expected.scores_after_many) < rounding);
        BOOST_TEST(distance(found.squares, expected.squares) < 2 * rounding);
        const bool is_rounded = heaviest > 1 && heaviest <= 16;
        BOOST_TEST(distance(found.gram, expected.gram) < (is_rounded ? rounding : 1e-12 * rows));
        BOOST_TEST(distance(found.norms, expected.norms) < 1e-12 * rows);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(neither_threads_nor_instruction_sets_change_a_bit) {
  for (const Shape& shape : shapes) {
    const Problem problem(shape);
    for (const Storage storage : {Storage::packed, Storage::dense, Storage::decimal}) {
      const Products expected = problem.by_engine(storage, 1);
      on_every_instruction_set([&] {
        for (const Index threads : {1, 2, 3, 7}) {
          const Products found = problem.by_engine(storage, threads);
          BOOST_TEST(distance(found.scores, expected.scores) == 0);
          BOOST_TEST(distance(found.gram, expected.gram) == 0);
          BOOST_TEST(distance(found.squares, expected.squares) == 0);
          BOOST_TEST(distance(found.scores_after_update, expected.scores_after_update) == 0);
          BOOST_TEST(distance(found.scores_after_many, expected.scores_after_many) == 0);
        }
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(markers_without_information_are_set_aside) {
  Rng rng(4, Stream::genotypes);
  arma::mat calls = random_calls(100, 5, 0, 0, rng);
  calls.col(0).fill(2);
  calls.col(1).fill(arma::datum::nan);
  calls.col(3).zeros();
  calls(0, 3) = 1;
  for (const Storage storage : {Storage::packed, Storage::dense, Storage::decimal}) {
    const Genotypes genotypes = store(calls, storage);
    const Design design(genotypes, RowSet::all(100), basis_of(3 * calls.col(2) + 1), 0.01, 1);
    BOOST_TEST(design.usable_markers() == 1);
    BOOST_TEST(design.norms()[4] > 0);
  }
}

BOOST_AUTO_TEST_CASE(coefficients_are_those_of_least_squares) {
  Rng rng(5, Stream::traits);
  const arma::mat covariates = 100 * normals(40, 3, rng) + 2000;
  const arma::vec trait = normals(40, 1, rng);
  const CovariateBasis basis = basis_of(covariates);
  std::vector<double> values(trait.begin(), trait.end());
  std::vector<double> coefficients = basis.project_out(values);
  basis.to_coefficients(coefficients);
  BOOST_TEST(distance(coefficients,
                      arma::solve(arma::join_rows(arma::ones(40), covariates), trait)) < 1e-9);
  BOOST_CHECK_THROW(
      basis_of(arma::join_rows(covariates, covariates.col(0) - covariates.col(2) + 7)), InputError);
}

BOOST_AUTO_TEST_SUITE_END()
