#pragma once

#include "engine/random.hpp"

namespace winnow {

/// Single draws from an Rng's vectorised batches, for samplers that need many of several kinds.
class RandomPool {
 public:
  explicit RandomPool(const Rng& rng) : rng_(rng) {}

  Rng& rng() { return rng_; }
  double uniform() { return take(uniforms_, &Rng::fill_uniform); }
  double normal() { return take(normals_, &Rng::fill_normal); }
  double exponential() { return take(exponentials_, &Rng::fill_exponential); }
  /// With rate 1.
  double gamma(double shape);
  double inverse_gaussian(double mean, double shape);
  /// A normal with a standard deviation of 1, given that it is positive.
  double positive_normal(double mean);
  /// PG(1, tilt), exactly.
  double polya_gamma(double tilt);

 private:
  struct Batch {
    std::array<double, 64> values;
    Index left = 0;
  };

  double take(Batch& batch, void (Rng::*fill)(std::span<double>)) {
    if (batch.left == 0) {
      (rng_.*fill)(batch.values);
      batch.left = batch.values.size();
    }
    return batch.values[--batch.left];
  }
  double short_inverse_gaussian(double inverse_mean);

  Rng rng_;
  Batch uniforms_;
  Batch normals_;
  Batch exponentials_;
};

/// ln Phi(x), however far out.
double log_normal_cdf(double x);

}  // namespace winnow
