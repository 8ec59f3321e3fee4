#pragma once

#include <array>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Vectors of whole tiles: the scores of level and slope, and then their information 00, 01 and 11.
using CurveVectors = std::array<const double*, 5>;

/// A column's products with the scores, and its square's with the information.
std::array<double, 5> curve_sums(const double* column, const CurveVectors& vectors, Index rows);

}  // namespace winnow::kernels
