#pragma once

#include <numeric>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

inline std::vector<Index> indices_below(Index count) {
  std::vector<Index> indices(count);
  std::ranges::iota(indices, 0);
  return indices;
}

}  // namespace winnow
