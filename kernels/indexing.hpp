#pragma once

#include "kernels/instruction_set.hpp"
#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Calls `body(at, indices[at])` for ascending indices, in iterations that must be independent.
/// Where the indices are consecutive the loop needs no gathers.
template <class Body>
void for_each_indexed(std::span<const Index> indices, Body body) {
  if (indices.empty()) return;
  vectorised([=] {
    const Index first = indices.front();
    if (indices.back() - first + 1 == indices.size()) {
#pragma omp simd
      for (Index at = 0; at < indices.size(); ++at) body(at, first + at);
    } else {
      for (Index at = 0; at < indices.size(); ++at) body(at, indices[at]);
    }
  });
}

}  // namespace winnow::kernels
