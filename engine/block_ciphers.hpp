#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace winnow {

// The counter-based generators of Salmon, Moraes, Dror and Shaw (2011). Their library, Random123,
// is the tests' oracle; conda-forge lacks it.

using RandomBlock = std::array<std::uint64_t, 4>;
using RandomKey = std::array<std::uint64_t, 2>;

/// Philox4x64, with 10 rounds.
inline RandomBlock philox(RandomBlock words, RandomKey key) {
  using Wide = __uint128_t;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const Wide first = Wide{0xD2E7470EE14C6C93} * words[0];
    const Wide second = Wide{0xCA5A826395121157} * words[2];
    words = {static_cast<std::uint64_t>(second >> 64) ^ words[1] ^ key[0],
             static_cast<std::uint64_t>(second),
             static_cast<std::uint64_t>(first >> 64) ^ words[3] ^ key[1],
             static_cast<std::uint64_t>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return words;
}

/// Threefry4x64, with 20 rounds. The key's other half is zero.
[[gnu::always_inline]] inline RandomBlock threefry(RandomBlock words, RandomKey key) {
  constexpr std::array rotations{14, 16, 52, 57, 23, 40, 5, 37, 25, 33, 46, 12, 58, 22, 32, 32};
  const std::array<std::uint64_t, 5> keys{key[0], key[1], 0, 0,
                                          0x1BD11BDAA9FC1A22 ^ key[0] ^ key[1]};
  auto [a, b, c, d] = words;
#pragma GCC unroll 21
  for (unsigned round = 0; round <= 20; ++round) {
    if (const unsigned turn = round / 4; round % 4 == 0) {
      a += keys[turn % 5];
      b += keys[(turn + 1) % 5];
      c += keys[(turn + 2) % 5];
      d += keys[(turn + 3) % 5] + turn;
    }
    if (round == 20) break;
    a += b;
    c += d;
    const std::uint64_t mixed = std::rotl(b, rotations[2 * (round % 8)]) ^ a;
    b = std::rotl(d, rotations[2 * (round % 8) + 1]) ^ c;
    d = mixed;
  }
  return {a, b, c, d};
}

}  // namespace winnow
