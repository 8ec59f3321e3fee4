#include "engine/priors/collapsed_slab.hpp"

#include "engine/priors/hyperpriors.hpp"

namespace winnow {

void CollapsedSlab::open(Window& window, Positions positions, double slab) {
  window_ = &window;
  positions_ = positions;
  ridge_ = 1 / slab;
  for (auto* array : {&marks_, &pivots_, &fits_})
    array->resize(std::max(array->size(), window.size()));
  first_members_.clear();
  members_.clear();
  for (Index at = positions.first; at < positions.last; ++at) {
    marks_[at] = 0;
    // Rounded as X'X is, or identical markers would seem to differ.
    pivots_[at] = static_cast<float>(window.norms()[at]) + ridge_;
    fits_[at] = window.scores()[at];
    if (window.effects()[at] != 0) first_members_.push_back(at);
  }
  for (const Index member : first_members_) {
    const float* gram = window.gram_row(member);
    const double effect = window.effects()[member];
    for (Index at = 0; at < positions.size(); ++at)
      fits_[positions.first + at] += effect * gram[at];
  }
  for (const Index member : first_members_) add(member);
}

void CollapsedSlab::add(Index position) {
  const Index width = positions_.size();
  rows_.resize(std::max(rows_.size(), (members_.size() + 1) * width));
  double* own = row(members_.size());
  const float* gram = window_->gram_row(position);
  kernels::vectorised([&] {
    std::copy_n(gram, width, own);
    for (Index member = 0; member < members_.size(); ++member) {
      const double product = gram[members_[member] - positions_.first];
      const double* other = row(member);
#pragma omp simd
      for (Index at = 0; at < width; ++at) own[at] -= product * other[at];
    }
  });
  for (Index member = 0; member < members_.size(); ++member)
    own[members_[member] - positions_.first] = row(member)[position - positions_.first];
  pivots_[position] = std::max(pivots_[position], ridge_);
  pivot_on(position, 1);
  members_.push_back(position);
  marks_[position] = 1;
}

void CollapsedSlab::remove(Index position) {
  const Index member = std::ranges::find(members_, position) - members_.begin();
  const Index last = members_.size() - 1;
  if (member != last) std::swap_ranges(row(member), row(member) + positions_.size(), row(last));
  members_[member] = members_[last];
  members_.pop_back();
  marks_[position] = 0;
  pivot_on(position, -1);
}

void CollapsedSlab::pivot_on(Index position, double sign) {
  kernels::vectorised([&, width = positions_.size(), column = position - positions_.first] {
    double* own = row(members_.size());
    double* pivots = &pivots_[positions_.first];
    double* fits = &fits_[positions_.first];
    const double inverse = 1 / pivots[column];
    const double fit = fits[column] * inverse;
    for (Index member = 0; member < members_.size(); ++member) {
      double* other = row(member);
      const double factor = other[column] * inverse;
#pragma omp simd
      for (Index at = 0; at < width; ++at) other[at] -= factor * own[at];
      other[column] = sign * factor;
    }
#pragma omp simd
    for (Index at = 0; at < width; ++at) {
      pivots[at] -= own[at] * own[at] * inverse;
      fits[at] -= own[at] * fit;
      own[at] *= sign * inverse;
    }
    own[column] = pivots[column] = -inverse;
    fits[column] = sign * fit;
  });
}

void CollapsedSlab::close(double residual_variance, Rng& rng) {
  const Index count = members_.size();
  double* covariance = covariance_.reset(count);
  deviates_.resize(count);
  for (Index member = 0; member < count; ++member) {
    for (Index other = 0; other <= member; ++other)
      covariance[member * count + other] = -row(member)[members_[other] - positions_.first];
    // A deviate takes its mean's sign, so that swapping alleles mirrors a chain draw for draw.
    deviates_[member] = std::copysign(1.0, fits_[members_[member]]) * rng.normal();
  }
  covariance_.factor();

  // Only the effects of the same members are still a draw from this distribution.
  bool are_the_same = count == first_members_.size();
  for (const Index position : first_members_) {
    if (marks_[position] != 0) continue;
    window_->set_effect(position, 0);
    are_the_same = false;
  }
  const double correlation = are_the_same ? over_relaxation : 0;
  const double sd = std::sqrt(residual_variance * (1 - correlation * correlation));
  for (Index member = 0; member < count; ++member) {
    const Index position = members_[member];
    double effect =
        fits_[position] + correlation * (window_->effects()[position] - fits_[position]);
    for (Index other = 0; other <= member; ++other)
      effect += sd * covariance_.at(member, other) * deviates_[other];
    window_->set_effect(position, effect);
  }
}

}  // namespace winnow
