#pragma once

#include "kernels/instruction_set.hpp"
#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Calls `body(at)` for 0 .. count - 1, a vector at a time. Iterations must be independent.
template <class Body>
void for_each(Index count, Body body) {
  vectorised([=] {
    const Body local = body;  // so that no store can alias what it captured
    const Index last = count;
#pragma omp simd
    for (Index at = 0; at < last; ++at) local(at);
  });
}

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
