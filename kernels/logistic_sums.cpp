#include "kernels/logistic_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/aligned_vector.hpp"
#include "kernels/elementary.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow::kernels {
namespace {

constexpr Index lanes = 8;

/// Adds a tile's products with `count` columns to their sums, each of which has `lanes` parts.
template <Index count>
void add_products(const double* values, const double* columns, Index rows, double* sums) {
  constexpr Index ways = 4 / count;  // so that four additions are always under way
  std::array<std::array<double, lanes>, 4> parts{};
  for (Index first = 0; first < tile_rows; first += ways * lanes) {
#pragma GCC unroll 4
    for (Index part = 0; part < parts.size(); ++part) {
      const Index at = first + part % ways * lanes;
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane) {
        parts[part][lane] += values[at + lane] * columns[part / ways * rows + at + lane];
      }
    }
  }
#pragma GCC unroll 4
  for (Index part = 0; part < parts.size(); ++part) {
#pragma omp simd
    for (Index lane = 0; lane < lanes; ++lane)
      sums[part / ways * lanes + lane] += parts[part][lane];
  }
}

void add_products(const double* values, const double* columns, Index count, Index rows,
                  double* sums) {
  Index at = 0;
  for (; at + 4 <= count; at += 4)
    add_products<4>(values, columns + at * rows, rows, sums + at * lanes);
  for (; at < count; ++at) add_products<1>(values, columns + at * rows, rows, sums + at * lanes);
}

/// Takes a tile's log odds, and leaves its log likelihoods.
void apply_link(const LogisticPass& pass, Index first, double* values) {
  const double* outcomes = pass.outcomes + first;
  const double* counts = pass.counts + first;
  double* residuals = pass.residuals + first;
  double* weights = pass.weights + first;
#pragma omp simd
  for (Index row = 0; row < tile_rows; ++row) {
    const double sign = 2 * outcomes[row] - 1;
    const double for_outcome = sign * values[row];
    const double size = std::abs(for_outcome);
    const double odds = bounded_exp(size < 300 ? -size : -300);
    const double larger = 1 / (1 + odds);
    residuals[row] = counts[row] * sign * (for_outcome > 0 ? odds * larger : larger);
    weights[row] = counts[row] * odds * larger * larger;
    values[row] = positive_log(larger) - (for_outcome > 0 ? 0 : size);
  }
}

/// `sums` are the log likelihood's, the slopes' and the information's.
void add_tile(const LogisticPass& pass, Index first, double* sums) {
  const Index count = pass.coefficients.size();
  const double* columns = pass.columns + first;
  alignas(64) std::array<double, tile_rows> values;
  std::copy_n(pass.offsets + first, tile_rows, values.begin());
  for (Index column = 0; column < count; ++column) {
    const double coefficient = pass.coefficients[column];
    const double* from = columns + column * pass.rows;
#pragma omp simd
    for (Index row = 0; row < tile_rows; ++row) values[row] += coefficient * from[row];
  }
  apply_link(pass, first, values.data());
  add_products<1>(values.data(), pass.counts + first, 0, sums);
  add_products(pass.residuals + first, columns, count, pass.rows, sums + lanes);
  if (pass.information == nullptr) return;
  sums += (1 + count) * lanes;
  for (Index column = 0; column < count; sums += ++column * lanes) {
    const double* from = columns + column * pass.rows;
    const double* weights = pass.weights + first;
#pragma omp simd
    for (Index row = 0; row < tile_rows; ++row) values[row] = weights[row] * from[row];
    add_products(values.data(), columns, column + 1, pass.rows, sums);
  }
}

}  // namespace

double sum_logistic(const LogisticPass& pass) {
  const Index count = pass.coefficients.size();
  const Index products = pass.information == nullptr ? 0 : count * (count + 1) / 2;
  AlignedVector<double> sums((1 + count + products) * lanes);
  vectorised([&] {
    for (Index first = 0; first < pass.rows; first += tile_rows) add_tile(pass, first, sums.data());
  });
  const auto total = [&](Index at) {
    return std::accumulate(&sums[at * lanes], &sums[at * lanes] + lanes, 0.0);
  };
  for (Index at = 0; at < count; ++at) pass.slopes[at] = total(1 + at);
  for (Index at = 0; at < products; ++at) pass.information[at] = total(1 + count + at);
  return total(0);
}

}  // namespace winnow::kernels
