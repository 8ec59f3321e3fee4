#include "engine/groups/group_conditional.hpp"

#include <algorithm>
#include <utility>

#include "kernels/dense.hpp"

namespace winnow {
namespace {

double half_squares(const double* values, Index count) {
  return kernels::dot_of_any_length(values, values, count) / 2;
}

}  // namespace

void GroupConditional::open(Index size, const double* scores, Index stride) {
  size_ = size;
  if (fits_.size() < size * width_) {
    for (auto* values : {&fits_, &effects_, &solved_, &scratch_, &shrinkages_, &left_})
      values->resize(size * width_);
  }
  for (Index k = 0; k < width_; ++k) {
    for (Index member = 0; member < size; ++member)
      fits_[k * size + member] = scores[k * stride + member];
  }
}

void GroupConditional::take_out(const double* effects, const Curvature& curvature) {
  exact_ = curvature;
  std::copy_n(fits_.begin(), size_ * width_, left_.begin());
  std::copy_n(effects, size_ * width_, effects_.begin());
  for (Index member = 0; member < size_; ++member) {
    for (Index k = 0; k < width_; ++k) {
      const double effect = effects[member * width_ + k];
      if (effect == 0) continue;
      kernels::add_scaled_of_any_length(effect, gram_row(k, member), &fits_[k * size_], size_);
    }
  }
}

GroupConditional::Line GroupConditional::along(Index member, std::span<const double> direction) {
  for (Index k = 0; k < width_; ++k) {
    scratch_[k] =
        left_[k * size_ + member] + gram_row(k, member)[member] * effects_[member * width_ + k];
  }
  if (exact_.is_shared()) {
    return {
        covariance_.product(scratch_.data(), direction.data()),
        entry(exact_, 0, member, member) * covariance_.product(direction.data(), direction.data())};
  }
  Line line;
  for (Index k = 0; k < width_; ++k) {
    line.slope += scratch_[k] * direction[k];
    line.curvature += entry(exact_, k, member, member) * direction[k] * direction[k];
  }
  return line;
}

void GroupConditional::set_row(Index member, double scale, std::span<const double> direction) {
  for (Index k = 0; k < width_; ++k) {
    const double change =
        scale * direction[k] - std::exchange(effects_[member * width_ + k], scale * direction[k]);
    if (change != 0)
      kernels::add_scaled_of_any_length(-change, gram_row(k, member), &left_[k * size_], size_);
  }
}

double GroupConditional::log_bayes_factor(std::span<const double> scales,
                                          const Curvature& curvature) {
  scales_ = scales;
  curvature_ = curvature;
  members_.clear();
  for (Index member = 0; member < size_; ++member) {
    if (scales[member] > 0) members_.push_back(member);
  }
  if (members_.empty()) return 0;
  gather_fits(curvature.is_shared());
  if (!curvature.is_shared()) return by_study();
  return curvature.eigenvectors != nullptr ? by_eigenvectors() : by_shared_gram();
}

void GroupConditional::gather_fits(bool whitens) {
  const Index count = members_.size();
  for (Index at = 0; at < count; ++at) {
    const double* fits = &fits_[members_[at]];
    const double scale = scales_[members_[at]];
    for (Index k = 0; k < width_; ++k) {
      double fit = whitens ? 0 : fits[k * size_];
      for (Index other = 0; whitens && other <= k; ++other)
        fit += covariance_.inverse_root(k, other) * fits[other * size_];
      solved_[k * count + at] = scale * fit;
    }
  }
}

double GroupConditional::by_eigenvectors() {
  LogProduct determinant;
  double squares = 0;
  for (Index axis = 0; axis < size_; ++axis) {
    const double precision = 1 + scales_[0] * scales_[0] * curvature_.eigenvalues[axis];
    const double* vector = curvature_.eigenvectors + axis * size_;
    determinant.times(precision);
    double own = 0;
    for (Index k = 0; k < width_; ++k) {
      const double fit = scratch_[k * size_ + axis] =
          kernels::dot_of_any_length(vector, &solved_[k * size_], size_);
      own += fit * fit;
    }
    squares += own * (shrinkages_[axis] = 1 / precision);
  }
  return (squares - static_cast<double>(width_) * determinant.value()) / 2;
}

double GroupConditional::by_shared_gram() {
  const Index count = members_.size();
  double* precision = factor_.reset(count);
  for (Index row = 0; row < count; ++row) {
    const double* gram = curvature_.grams + members_[row] * size_;
    const double scale = scales_[members_[row]];
    for (Index column = 0; column <= row; ++column)
      precision[row * count + column] = scale * scales_[members_[column]] * gram[members_[column]];
    precision[row * count + row] += 1;
  }
  const double log_root = factor_.factor();
  factor_.solve(solved_.data(), width_);
  return half_squares(solved_.data(), count * width_) - static_cast<double>(width_) * log_root;
}

double GroupConditional::by_study() {
  const Index count = members_.size();
  const Index all = count * width_;
  double* precision = factor_.reset(all);
  std::fill_n(precision, all * all, 0);
  for (Index k = 0; k < width_; ++k) {
    for (Index row = 0; row < count; ++row) {
      double* own = precision + (k * count + row) * all;
      for (Index column = 0; column <= row; ++column) {
        own[k * count + column] = scales_[members_[row]] * scales_[members_[column]] *
                                  entry(curvature_, k, members_[row], members_[column]);
      }
      for (Index other = 0; other <= k; ++other)
        own[other * count + row] += covariance_.inverse(k, other);
    }
  }
  const double log_root = factor_.factor();
  factor_.solve(solved_.data(), 1);
  return half_squares(solved_.data(), all) - log_root -
         static_cast<double>(count) * covariance_.log_determinant() / 2;
}

void GroupConditional::draw(RandomPool& random) {
  const Index count = members_.size();
  std::ranges::fill(effects(), 0);
  if (count == 0) return;
  if (curvature_.eigenvectors != nullptr) {
    std::fill_n(solved_.begin(), size_ * width_, 0);
    for (Index axis = 0; axis < size_; ++axis) {
      const double* vector = curvature_.eigenvectors + axis * size_;
      const double sd = std::sqrt(shrinkages_[axis]);
      for (Index k = 0; k < width_; ++k) {
        const double value = scratch_[k * size_ + axis] * shrinkages_[axis] + sd * random.normal();
        kernels::add_scaled_of_any_length(value, vector, &solved_[k * size_], size_);
      }
    }
  } else {
    for (Index at = 0; at < count * width_; ++at) solved_[at] += random.normal();
    factor_.solve_transposed(solved_.data(), curvature_.is_shared() ? width_ : 1);
  }

  for (Index at = 0; at < count; ++at) {
    for (Index k = 0; k < width_; ++k) {
      double effect = curvature_.is_shared() ? 0 : solved_[k * count + at];
      for (Index other = 0; curvature_.is_shared() && other <= k; ++other)
        effect += covariance_.root(k, other) * solved_[other * count + at];
      effects_[members_[at] * width_ + k] = scales_[members_[at]] * effect;
    }
  }
}

}  // namespace winnow
