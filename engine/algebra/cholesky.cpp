#include "engine/algebra/cholesky.hpp"

#include <armadillo>

#include "kernels/dense.hpp"

namespace winnow {

void Cholesky::append(std::span<const double> products, Index solved, double least_share) {
  rows_.insert(rows_.end(), products.begin(), products.end() - 1);
  const std::span own = std::span(rows_).last(size());
  for (Index at = solved; at < own.size(); ++at) solve_entry(at, own);
  const double left = products.back() - kernels::dot(own, own.data());
  inverse_diagonal_.push_back(left > least_share * products.back() ? 1 / std::sqrt(left) : 0);
}

void Cholesky::append(std::span<std::vector<double>> columns, double least_share) {
  const Index earlier = size();
  for (Index at = 0; at < earlier; ++at) {  // each row of L comes from memory once
    for (std::vector<double>& products : columns) solve_entry(at, products);
  }
  for (const std::vector<double>& products : columns) append(products, earlier, least_share);
}

void Cholesky::solve_entry(Index at, std::span<double> values) const {
  values[at] = (values[at] - kernels::dot(row(at), values.data())) * inverse_diagonal_[at];
}

void Cholesky::solve(std::span<double> values) const {
  for (Index at = 0; at < values.size(); ++at) solve_entry(at, values);
  for (Index at = values.size(); at-- > 0;) {
    values[at] *= inverse_diagonal_[at];
    kernels::add_scaled(-values[at], row(at).data(), values.first(at));
  }
}

std::vector<std::vector<double>> Cholesky::inverse() const {
  const arma::uvec kept = arma::find(arma::vec(inverse_diagonal_));
  arma::mat upper(kept.n_elem, kept.n_elem, arma::fill::zeros);
  for (Index at = 0; at < kept.n_elem; ++at) {
    for (Index other = 0; other < at; ++other) upper(other, at) = row(kept[at])[kept[other]];
    upper(at, at) = 1 / inverse_diagonal_[kept[at]];
  }
  upper = arma::inv(arma::trimatu(upper));
  upper = upper * upper.t();
  std::vector<std::vector<double>> rows(kept.n_elem);
  for (Index at = 0; at < rows.size(); ++at)
    rows[at].assign(upper.begin_col(at), upper.end_col(at));
  return rows;
}

}  // namespace winnow
