#pragma once

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// `rows` must be followed by this many readable, finite entries.
inline constexpr Index short_dot_overrun = 3;

/// values[i] -= (row slots[i] of `rows`) . vector, for rows too short to be worth a BLAS call.
/// A value has the same bits wherever it stands in the list.
void subtract_short_dots(const double* rows, std::span<const double> vector,
                         std::span<const Index> slots, double* values);

}  // namespace winnow::kernels
