#pragma once

#include <new>
#include <vector>

#include <sys/mman.h>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// Aligns to cache lines, and asks for huge pages under large arrays: a sweep over genotypes
/// otherwise spends much of its time on address translation.
template <class T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr Index huge_page = Index{2} << 20;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  static std::align_val_t alignment(Index count) {
    return std::align_val_t{count * sizeof(T) >= huge_page ? huge_page : sizeof(Tile)};
  }
  T* allocate(Index count) {
    void* memory = ::operator new(count * sizeof(T), alignment(count));
#ifdef MADV_HUGEPAGE
    if (count * sizeof(T) >= huge_page) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, Index count) { ::operator delete(memory, alignment(count)); }
  /// Tiles are left unset, unless given a value: the threads that fill them fault the pages in.
  static void construct(Tile* /*tile*/) {}
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace winnow::kernels
