#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace winnow {

/// Ten-thousandths. Dosages are written with four decimals at most, so two bytes hold them exactly.
using ShortDecimal = std::int16_t;
inline constexpr ShortDecimal missing_decimal = std::numeric_limits<ShortDecimal>::min();

/// What a store of such values holds for 1.
template <class Stored>
inline constexpr double stored_one = std::is_same_v<Stored, ShortDecimal> ? 1e4 : 1;

inline double value_of(double stored) { return stored; }
inline double value_of(ShortDecimal stored) {
  return stored == missing_decimal ? NAN : stored / stored_one<ShortDecimal>;
}

/// The nearest; that of NaN, or of a number out of range, is missing.
inline ShortDecimal to_short_decimal(double value) {
  const double units = value * stored_one<ShortDecimal>;
  return std::abs(units) <= std::numeric_limits<ShortDecimal>::max()
             ? static_cast<ShortDecimal>(units + std::copysign(0.5, units))
             : missing_decimal;
}

}  // namespace winnow
