#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "kernels/tile.hpp"

namespace winnow {

/// What a stream is for. The values key the generator: append, never reorder.
enum class Stream : std::uint64_t {
  start,
  sweep,
  genotypes,
  traits,
  folds,
  probes,
  permutation,
  halves,
  perturbation,
  tuning
};

/// A Philox stream that belongs to a piece of work, not to the worker that runs it.
class Rng {
 public:
  using result_type = std::uint64_t;

  Rng(std::uint64_t seed, Stream stream, Index job = 0, Index step = 0)
      : key_{seed, static_cast<std::uint64_t>(stream)}, counter_{0, job, step, 0} {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() {
    if (left_ == 0) {
      block_ = next_block();
      left_ = block_.size();
    }
    return block_[--left_];
  }

  /// Uniform on (0, 1], with 53 bits.
  double uniform() { return static_cast<double>(((*this)() >> 11) + 1) * 0x1p-53; }
  /// Uniform on 0 .. count - 1.
  Index below(Index count);
  double normal();
  double exponential();
  /// Gamma with rate 1.
  double gamma(double shape);
  double inverse_gamma(double shape, double scale) { return scale / gamma(shape); }
  void fill(std::span<std::uint8_t> bytes);

  // Many at once, in vectors: Threefry, which needs no wide multiplication, under the same key.
  /// Uniform on (0, 1), with 52 bits.
  void fill_uniform(std::span<double> values);
  void fill_normal(std::span<double> values);
  void fill_exponential(std::span<double> values) { fill_gamma(1, values); }
  void fill_gamma(double shape, std::span<double> values);

  /// Unlike std::shuffle, the same with every standard library.
  template <class T>
  void shuffle(std::span<T> items) {
    for (Index left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  using Block = std::array<std::uint64_t, 4>;
  Block next_block();
  /// Fills `values` from batches of uniforms, each of which `transform` turns into `yield`.
  template <Index yield, class Transform>
  void fill_from_uniforms(std::span<double> values, Transform transform);

  std::array<std::uint64_t, 2> key_;
  Block counter_;
  Block block_{};
  Index left_ = 0;
};

}  // namespace winnow
