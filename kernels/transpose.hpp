#pragma once

#include <cstring>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Rows and columns are multiples of 16. A square is turned by interleaving its halves until each
/// cell is in place.
template <class Cell>
void transpose(const Cell* from, Index from_stride, Index rows, Index columns, Cell* to,
               Index to_stride) {
  using Line [[gnu::vector_size(16)]] = Cell;
  constexpr Index side = sizeof(Line) / sizeof(Cell);
  for (Index column = 0; column < columns; column += side) {
    for (Index row = 0; row < rows; row += side) {
      Line lines[2][side];  // NOLINT(modernize-avoid-c-arrays): a template argument loses the
                            // attribute
      for (Index at = 0; at < side; ++at)
        std::memcpy(&lines[0][at], from + (row + at) * from_stride + column, sizeof(Line));
      Index now = 0;
#pragma GCC unroll 4
      for (Index left = side; left > 1; left /= 2, now ^= 1) {
#pragma GCC unroll 8
        for (Index at = 0; at < side / 2; ++at) {
          const Line upper = lines[now][at];
          const Line lower = lines[now][at + side / 2];
          if constexpr (side == 16) {
            lines[now ^ 1][2 * at] = __builtin_shufflevector(upper, lower, 0, 16, 1, 17, 2, 18, 3,
                                                             19, 4, 20, 5, 21, 6, 22, 7, 23);
            lines[now ^ 1][2 * at + 1] = __builtin_shufflevector(
                upper, lower, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
          } else {
            lines[now ^ 1][0] = Line{upper[0], lower[0]};
            lines[now ^ 1][1] = Line{upper[1], lower[1]};
          }
        }
      }
      for (Index at = 0; at < side; ++at)
        std::memcpy(to + (column + at) * to_stride + row, &lines[now][at], sizeof(Line));
    }
  }
}

}  // namespace winnow::kernels
