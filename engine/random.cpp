#include "engine/random.hpp"

#include <algorithm>
#include <cstring>

#include <Random123/philox.h>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace winnow {

Rng::Block Rng::next_block() {
  const auto bits = r123::Philox4x64{}({{counter_[0]++, counter_[1], counter_[2], counter_[3]}},
                                       {{key_[0], key_[1]}});
  return {bits[0], bits[1], bits[2], bits[3]};
}

Index Rng::below(Index count) {
  return boost::random::uniform_int_distribution<Index>(0, count - 1)(*this);
}

double Rng::normal() { return boost::random::normal_distribution<>()(*this); }

double Rng::exponential() { return boost::random::exponential_distribution<>()(*this); }

double Rng::gamma(double shape) { return boost::random::gamma_distribution<>(shape)(*this); }

double Rng::beta(double first, double second) {
  const double part = gamma(first);
  return part / (part + gamma(second));
}

void Rng::fill(std::span<std::uint8_t> bytes) {
  const Index whole = bytes.size() / sizeof(Block) * sizeof(Block);
  for (Index at = 0; at < whole; at += sizeof(Block)) {
    std::memcpy(&bytes[at], next_block().data(), sizeof(Block));
  }
  std::memcpy(bytes.data() + whole, next_block().data(), bytes.size() - whole);
}

}  // namespace winnow
