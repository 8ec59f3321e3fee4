#include "engine/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "engine/block_ciphers.hpp"
#include "kernels/elementary.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

constexpr Index batch = 64;
constexpr Index half = batch / 2;

}  // namespace

Rng::Block Rng::next_block() {
  return philox({counter_[0]++, counter_[1], counter_[2], counter_[3]}, key_);
}

Index Rng::below(Index count) {
  return boost::random::uniform_int_distribution<Index>(0, count - 1)(*this);
}

double Rng::normal() { return boost::random::normal_distribution<>()(*this); }

double Rng::exponential() { return boost::random::exponential_distribution<>()(*this); }

double Rng::gamma(double shape) { return boost::random::gamma_distribution<>(shape)(*this); }

void Rng::fill(std::span<std::uint8_t> bytes) {
  const Index whole = bytes.size() / sizeof(Block) * sizeof(Block);
  for (Index at = 0; at < whole; at += sizeof(Block)) {
    std::memcpy(&bytes[at], next_block().data(), sizeof(Block));
  }
  std::memcpy(bytes.data() + whole, next_block().data(), bytes.size() - whole);
}

template <Index yield, class Transform>
void Rng::fill_from_uniforms(std::span<double> values, Transform transform) {
  constexpr Index blocks = batch / 4;
  kernels::vectorised([=, key = key_, counter = counter_] {
    for (Index first = 0; first < values.size(); first += yield) {
      alignas(64) std::array<double, batch> uniforms;
      for (Index block = 0; block < blocks; ++block) {
        const RandomBlock bits =
            threefry({counter[0] + first / yield * blocks + block, counter[1], counter[2], 0}, key);
#pragma GCC unroll 4
        for (Index word = 0; word < 4; ++word) {
          uniforms[word * blocks + block] =
              std::bit_cast<double>(bits[word] >> 12 | std::bit_cast<std::uint64_t>(1.0)) -
              (1 - 0x1p-53);
        }
      }
      transform(uniforms);
      if (first + yield <= values.size()) {
        std::copy_n(uniforms.begin(), yield, &values[first]);
      } else {
        std::copy_n(uniforms.begin(), values.size() - first, &values[first]);
      }
    }
  });
  counter_[0] += divide_up(values.size(), yield) * blocks;
}

void Rng::fill_uniform(std::span<double> values) {
  fill_from_uniforms<batch>(values, [](auto& /*uniforms*/) {});
}

void Rng::fill_normal(std::span<double> values) {
  fill_from_uniforms<batch>(values, [](auto& uniforms) {
    for (Index at = 0; at < half; ++at) {  // Box and Muller, with the angle doubled twice
      const double radius = std::sqrt(-2 * kernels::positive_log(uniforms[at]));
      const double sine = kernels::small_sine((uniforms[half + at] - 0.5) * std::numbers::pi / 2);
      const double half_sine = 2 * sine * std::sqrt(1 - sine * sine);
      const double half_cosine = 1 - 2 * sine * sine;
      uniforms[at] = radius * (2 * half_sine * half_cosine);
      uniforms[half + at] = radius * (1 - 2 * half_sine * half_sine);
    }
  });
}

void Rng::fill_gamma(double shape, std::span<double> values) {
  if (shape == 1) {
    fill_from_uniforms<batch>(values, [](auto& uniforms) {
      for (double& value : uniforms) value = -kernels::positive_log(value);
    });
  } else if (shape == 2) {
    fill_from_uniforms<half>(values, [](auto& uniforms) {
      for (Index at = 0; at < half; ++at) {
        uniforms[at] = -kernels::positive_log(uniforms[at] * uniforms[half + at]);
      }
    });
  } else {
    for (double& value : values) value = gamma(shape);
  }
}

}  // namespace winnow
