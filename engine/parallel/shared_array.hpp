#pragma once

#include <atomic>

#include "engine/parallel/communicator.hpp"
#include "engine/parallel/threads.hpp"
#include "kernels/aligned_vector.hpp"

namespace winnow {

/// An array that some ranks of one node hold once between them, fill together and then only read.
template <class T>
class SharedArray {
 public:
  SharedArray() = default;
  /// Collective over the holders. The items are unset.
  SharedArray(Index count, Communicator holders) : holders_(std::move(holders)), size_(count) {
    if (holders_.size() > 1) {
      items_.reset(static_cast<T*>(holders_.allocate_shared(count * sizeof(T))), [](T* /*all*/) {});
    } else {
      items_.reset(kernels::AlignedAllocator<T>().allocate(count),
                   [count](T* all) { kernels::AlignedAllocator<T>().deallocate(all, count); });
    }
  }

  const Communicator& holders() const { return holders_; }
  Index size() const { return size_; }
  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }

 private:
  Communicator holders_;
  Index size_ = 0;
  std::shared_ptr<T> items_;
};

/// As split_over_threads(), over the threads of all holders. Then each sees what the others wrote.
template <class Work>
void fill_together(const Communicator& holders, Index count, Index threads, const Work& work) {
  if (holders.size() == 1) return split_over_threads(count, threads, work);
  const auto start = [&](Index rank) { return count * rank / holders.size(); };
  const Index own = start(holders.rank());
  holders.agree_on([&] {
    split_over_threads(start(holders.rank() + 1) - own, threads,
                       [&](Index first, Index last) { work(own + first, own + last); });
    std::atomic_thread_fence(std::memory_order_release);
  });
  std::atomic_thread_fence(std::memory_order_acquire);
}

}  // namespace winnow
