#include "engine/groups/covariance.hpp"

#include <algorithm>

namespace winnow {
namespace {

/// Of each two rows.
void multiply_rows(std::span<const double> rows, Index size, std::span<double> out) {
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column <= row; ++column) {
      double sum = 0;
      for (Index at = 0; at < size; ++at) sum += rows[row * size + at] * rows[column * size + at];
      out[row * size + column] = out[column * size + row] = sum;
    }
  }
}

}  // namespace

void CrossProducts::add(std::span<const double> row, double weight) {
  for (Index first = 0; first < row.size(); ++first) {
    for (Index second = 0; second <= first; ++second)
      sums[first * row.size() + second] += weight * row[first] * row[second];
  }
  ++count;
}

Covariance::Covariance(Index size, const InverseWishartPrior& prior)
    : size_(size), prior_(prior), matrix_(size * size), inverse_root_(matrix_), inverse_(matrix_) {
  for (Index at = 0; at < size; ++at) matrix_[at * size + at] = prior.fixed.value_or(1);
  complete();
}

void Covariance::set(std::span<const double> matrix) {
  std::ranges::copy(matrix, matrix_.begin());
  complete();
}

void Covariance::complete() {
  std::ranges::copy(matrix_, factor_.reset(size_));
  log_determinant_ = 2 * factor_.factor();
  std::ranges::fill(inverse_root_, 0);
  for (Index at = 0; at < size_; ++at) inverse_root_[at * size_ + at] = 1;
  factor_.solve(inverse_root_.data(), size_);
  multiply_rows(inverse_root_, size_, inverse_);
}

double Covariance::product(const double* first, const double* second) const {
  double sum = 0;
  for (Index row = 0; row < size_; ++row) {
    for (Index column = 0; column < size_; ++column)
      sum += first[row] * inverse(row, column) * second[column];
  }
  return sum;
}

double Covariance::draw_prior_scale(RandomPool& random) const {
  if (!prior_.shape_of_scale) return prior_.scale;
  double rate = *prior_.shape_of_scale / prior_.scale;
  for (Index at = 0; at < size_; ++at) rate += inverse(at, at) / 2;
  return random.gamma(*prior_.shape_of_scale + prior_.freedom * static_cast<double>(size_) / 2) /
         rate;
}

/// With the scale matrix C C' and Bartlett's triangle A, the draw is (C A'^-1) (C A'^-1)'.
void Covariance::draw(const CrossProducts& evidence, RandomPool& random) {
  if (prior_.fixed) return;
  const double of_prior = draw_prior_scale(random);
  double* scale = factor_.reset(size_);
  std::ranges::copy(evidence.sums, scale);
  for (Index at = 0; at < size_; ++at) scale[at * size_ + at] += of_prior;
  factor_.factor();
  std::vector<double>& rows = inverse_root_;
  for (Index column = 0; column < size_; ++column) {
    for (Index row = 0; row < size_; ++row)
      rows[row * size_ + column] = row < column ? 0 : factor_.at(row, column);
    for (Index earlier = 0; earlier < column; ++earlier) {
      const double entry = random.normal();
      for (Index row = 0; row < size_; ++row)
        rows[row * size_ + column] -= entry * rows[row * size_ + earlier];
    }
    const double chi = std::sqrt(
        2 * random.gamma((prior_.freedom + evidence.count - static_cast<double>(column)) / 2));
    for (Index row = 0; row < size_; ++row) rows[row * size_ + column] /= chi;
  }
  multiply_rows(rows, size_, matrix_);
  complete();
}

void Covariance::draw_row(RandomPool& random, std::span<double> row) const {
  std::ranges::fill(row, 0);
  for (Index column = 0; column < size_; ++column) {
    const double deviate = random.normal();
    for (Index at = column; at < size_; ++at) row[at] += root(at, column) * deviate;
  }
}

}  // namespace winnow
