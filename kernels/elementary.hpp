#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

// Unlike those of <cmath>, these functions vectorise, and give the same bits with any C library.
namespace winnow::kernels {

/// The nearest multiple of `unit`, a power of two, for |x| below 2^51 units.
inline double round_to(double x, double unit) { return (x + 0x1.8p52 * unit) - 0x1.8p52 * unit; }

/// e^x for x in [-700, 700], to a relative error of 1e-11.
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

/// No uniform draw can tell odds of e to this power from infinite ones.
inline constexpr double largest_exponent = 600;

/// e^x for x from -700 on, but at most e^largest_exponent.
inline double capped_exp(double x) {
  return bounded_exp(x < largest_exponent ? x : largest_exponent);
}

/// ln x for a normal, positive x, to an error of 1e-15 plus rounding.
inline double positive_log(double x) {
  constexpr auto root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto bits_of = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  const std::uint64_t shifted = bits_of(x) + (bits_of(1) - root_half);
  const double exponent = std::bit_cast<double>(shifted >> 52 | bits_of(0x1p52)) - (0x1p52 + 1023);
  const auto mantissa = std::bit_cast<double>((shifted << 12 >> 12) + root_half);
  const double s = (mantissa - 1) / (mantissa + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double s8 = s4 * s4;
  const double low = (2 + s2 * (2.0 / 3)) + s4 * (2.0 / 5 + s2 * (2.0 / 7));
  const double middle = (2.0 / 9 + s2 * (2.0 / 11)) + s4 * (2.0 / 13 + s2 * (2.0 / 15));
  return exponent * std::numbers::ln2 + s * (low + s8 * (middle + s8 * (2.0 / 17)));
}

/// sin x for |x| up to pi / 4, to an error of 1e-13.
inline double small_sine(double x) {
  const double x2 = x * x;
  const double x4 = x2 * x2;
  const double low = (1 - x2 * (1.0 / 6)) + x4 * (1.0 / 120 - x2 * (1.0 / 5040));
  const double high = (1.0 / 362880 - x2 * (1.0 / 39916800)) + x4 * (1.0 / 6227020800);
  return x * (low + x4 * x4 * high);
}

}  // namespace winnow::kernels
