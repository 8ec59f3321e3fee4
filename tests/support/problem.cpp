#include "tests/support/problem.hpp"

#include <boost/test/unit_test.hpp>

#include "engine/data/dense_columns.hpp"
#include "engine/data/packed_columns.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow::test {

arma::mat random_calls(Index rows, Index markers, double linkage, double missing_rate, Rng& rng) {
  arma::mat calls(rows, markers, arma::fill::zeros);
  for (Index haplotype = 0; haplotype < 2 * rows; ++haplotype) {
    bool allele = false;
    for (Index marker = 0; marker < markers; ++marker) {
      if (marker == 0 || rng.uniform() > linkage) allele = rng.uniform() < 0.4;
      calls(haplotype / 2, marker) += allele ? 1 : 0;
    }
  }
  for (double& call : calls) call = rng.uniform() < missing_rate ? arma::datum::nan : call;
  return calls;
}

arma::mat normals(Index rows, Index columns, Rng& rng) {
  arma::mat values(rows, columns);
  for (double& value : values) value = rng.normal();
  return values;
}

Genotypes store(const arma::mat& calls, Storage storage) {
  Genotypes genotypes{Shard(calls.n_cols), nullptr, {0, calls.n_cols}};
  if (storage != Storage::packed) {
    const auto stored = [&](auto convert) {
      const arma::mat padded = arma::resize(calls, padded_rows(calls.n_rows), calls.n_cols);
      SharedArray<decltype(convert(0.0))> values(padded.n_elem, {});
      std::ranges::transform(padded, values.data(), convert);
      return dense_columns(calls.n_rows, std::move(values));
    };
    genotypes.columns = storage == Storage::decimal ? stored(to_short_decimal)
                                                    : stored([](double value) { return value; });
    return genotypes;
  }
  TileMatrix matrix(SampleShard(calls.n_rows), calls.n_cols);
  for (Index slot = 0; slot < calls.n_cols; ++slot) {
    kernels::AlignedVector<kernels::Tile> tiles(matrix.column_tiles(), kernels::Tile{});
    for (Index row = 0; row < calls.n_rows; ++row) {
      const double call = calls(row, slot);
      kernels::set_code(tiles.data(), row,
                        std::isnan(call) ? kernels::missing_code : static_cast<unsigned>(call));
    }
    matrix.set_column(slot, tiles.data());
  }
  genotypes.columns = std::make_unique<PackedColumns>(std::move(matrix), ColumnUse::fitting, 1);
  return genotypes;
}

CovariateBasis basis_of(const arma::mat& covariates, const arma::vec& weights) {
  std::vector<Covariate> columns(covariates.n_cols);
  for (Index column = 0; column < covariates.n_cols; ++column) {
    columns[column] = {std::to_string(column),
                       {covariates.begin_col(column), covariates.end_col(column)}};
  }
  return {covariates.n_rows, columns, {weights.begin(), weights.end()}};
}

Trait trait_of(const arma::vec& values, const CovariateBasis& basis) {
  return {"y", {}, basis, Response::standardise({values.begin(), values.end()}, basis)};
}

arma::mat without_covariates(const arma::mat& values, const arma::mat& covariates,
                             const arma::vec& weights) {
  const arma::mat fixed = arma::join_rows(arma::ones(values.n_rows), covariates);
  const arma::vec roots =
      weights.empty() ? arma::vec(arma::ones(values.n_rows)) : arma::vec(arma::sqrt(weights));
  return values - fixed * arma::solve(fixed.each_col() % roots, values.each_col() % roots);
}

arma::mat standardised(const arma::mat& calls) {
  arma::mat scaled = calls;
  scaled.each_col([](arma::vec& column) {
    column -= arma::mean(column.elem(arma::find_finite(column)));
    column.replace(arma::datum::nan, 0);
    column /= arma::stddev(column, 1);
  });
  return scaled;
}

arma::vec with_products(const arma::vec& basic) {
  const arma::mat products = basic * basic.t();
  return arma::vec(products(arma::trimatu_ind(arma::size(products))))
      .tail(basic.n_elem * (basic.n_elem + 1) / 2 - 1);
}

void check_no_drift(arma::running_stat_vec<arma::vec>& differences) {
  const double largest_z =
      arma::abs(differences.mean() / differences.stddev()).max() * std::sqrt(differences.count());
  BOOST_TEST_MESSAGE("largest |z| " << largest_z << " of " << differences.mean().n_elem);
  BOOST_TEST(largest_z < 4);
}

void on_every_instruction_set(const std::function<void()>& check) {
  for (const auto set : kernels::supported_instruction_sets()) {
    kernels::active_instruction_set = set;
    BOOST_TEST_CONTEXT(kernels::name(set)) { check(); }
  }
}

}  // namespace winnow::test
