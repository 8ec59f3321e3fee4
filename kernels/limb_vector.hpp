#pragma once

#include <cstdint>
#include <span>

#include "kernels/aligned_vector.hpp"
#include "kernels/tile.hpp"

namespace winnow::kernels {

/// A vector rounded to whole numbers and cut into signed bytes, so that its products with columns
/// of 16-bit integers need no conversion, and are the same on every instruction set.
class LimbVector {
 public:
  /// Keeps 24 bits of the largest value, or 48 if `is_fine`. `values` are whole Tiles' rows.
  void assign(std::span<const double> values, bool is_fine);
  double dot(const std::int16_t* column) const;

 private:
  static constexpr Index limbs_at_once = 3;

  Index rows_ = 0;
  double unit_ = 0;
  AlignedVector<std::int16_t> limbs_;  ///< the lowest of all rows first
};

}  // namespace winnow::kernels
