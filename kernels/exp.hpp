#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

namespace winnow::kernels {

/// e^x for x in [-700, 700], to a relative error of 1e-11. Unlike std::exp it vectorises, and
/// gives the same bits with any C library.
inline double bounded_exp(double x) {
  constexpr double shifter = 0x1.8p52 + 1023;  // leaves the biased exponent in the low bits
  const double shifted = x * std::numbers::log2e + shifter;
  const double r = x - (shifted - shifter) * std::numbers::ln2;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
  const double high = 1.0 / 40320 + r * (1.0 / 362880);
  return (low + r4 * (middle + r4 * high)) *
         std::bit_cast<double>(std::bit_cast<std::uint64_t>(shifted) << 52);
}

}  // namespace winnow::kernels
