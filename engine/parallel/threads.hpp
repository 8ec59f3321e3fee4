#pragma once

#include <algorithm>
#include <exception>

#include "kernels/tile.hpp"

namespace winnow {

/// Calls `work(part)` for parts 0 .. parts - 1, each on a thread of its own, and carries an
/// exception out. Part 0 runs on the calling thread.
template <class Work>
void in_parallel(Index parts, const Work& work) {
  if (parts == 1) return work(Index{0});
  std::exception_ptr failure;
#pragma omp parallel for schedule(static, 1) num_threads(parts)
  for (Index part = 0; part < parts; ++part) {
    try {
      work(part);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// How many of `threads` are worth waking to read this many bytes.
inline Index threads_worth(Index bytes, Index threads) {
  return std::clamp<Index>(bytes / (Index{64} << 10), 1, threads);
}

/// Calls `work(first, last)` on `parts` consecutive ranges that cover 0 .. count - 1.
template <class Work>
void split_over_threads(Index count, Index parts, const Work& work) {
  in_parallel(parts, [&](Index part) { work(count * part / parts, count * (part + 1) / parts); });
}

}  // namespace winnow
