#include "kernels/limb_vector.hpp"

#include <bit>
#include <cmath>

#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow::kernels {

void LimbVector::assign(std::span<const double> values, bool is_fine) {
  const Index count = is_fine ? 2 * limbs_at_once : limbs_at_once;
  rows_ = values.size();
  limbs_.resize(count * rows_);
  unit_ = std::ldexp(
      1, std::ilogb(std::max(largest_magnitude(values), 1e-250)) + 2 - 8 * static_cast<int>(count));
  for (Index limb = 0; limb < count; ++limb) {
    // With 128 added to each byte, the sum's low bits hold the limbs; the top one may need 9 bits.
    for_each(rows_,
             [from = values.data(), to = &limbs_[limb * rows_], scale = 1 / unit_, shift = 8 * limb,
              offset = 0x1p52 + (is_fine ? 0x8080'8080'8080p0 : 0x80'8080p0),
              mask = limb + 1 < count ? 0xffU : 0x1ffU](Index row) {
               const auto bits = std::bit_cast<std::uint64_t>(from[row] * scale + offset);
               to[row] = static_cast<std::int16_t>((bits >> shift & mask) - 128);
             });
  }
}

double LimbVector::dot(const std::int16_t* column) const {
  constexpr Index block = 256;  // whose sums fit in 32 bits
  static_assert(tile_rows % block == 0);
  double total = 0;
  vectorised([&, rows = rows_] {
    double weight = unit_;
    for (Index start = 0; start < limbs_.size(); start += limbs_at_once * rows, weight *= 0x1p24) {
      std::int64_t sum = 0;
      for (Index first = 0; first < rows; first += block) {
        const std::int16_t* limbs = &limbs_[start + first];
        std::int32_t low = 0;
        std::int32_t middle = 0;
        std::int32_t high = 0;
        for (Index at = 0; at < block; ++at) {
          low += limbs[at] * column[first + at];
          middle += limbs[rows + at] * column[first + at];
          high += limbs[2 * rows + at] * column[first + at];
        }
        sum += low + std::int64_t{middle} * 0x100 + std::int64_t{high} * 0x1'0000;
      }
      total += weight * static_cast<double>(sum);
    }
  });
  return total;
}

}  // namespace winnow::kernels
