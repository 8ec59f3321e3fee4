#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// A group of ranks, and the only door to MPI. Every rank of the group must make the same calls
/// in the same order. A group of one makes no MPI call, so any thread may use it.
class Communicator {
 public:
  /// This process alone.
  Communicator() = default;

  Index rank() const { return rank_; }
  Index size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// Ranks that pass the same colour form a group, in their present order.
  Communicator split(Index colour) const;
  /// The ranks that share this one's memory.
  Communicator node() const;
  /// For ranks of one node: the same unset bytes for all, on a 64-byte boundary, until MPI ends.
  void* allocate_shared(Index bytes) const;

  /// Sums over ranks. Exact, and so free of their order, if at most one rank's entry is not zero
  /// or all are multiples of one power of two, whose sum fits 53 bits.
  void sum(std::span<double> values) const;
  /// Wraps on overflow.
  std::uint64_t sum(std::uint64_t value) const;
  std::uint64_t minimum(std::uint64_t value) const;
  void maximum(std::span<double> values) const;
  bool any(bool flag) const { return minimum(flag ? 0 : 1) == 0; }

  /// Each rank has filled its own piece of `values`; all get all.
  void all_gather(std::span<double> values, std::span<const int> counts,
                  std::span<const int> offsets) const;

  void broadcast_bytes(std::span<std::byte> bytes, Index from) const;

  /// Gives every rank the vector or string of rank `from`.
  template <class Sequence>
  void broadcast(Sequence& items, Index from) const {
    Index count = items.size();
    broadcast_bytes(std::as_writable_bytes(std::span(&count, 1)), from);
    items.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(items)), from);
  }

  /// Copies the vector or string of rank `from` to rank `to`. Other ranks pass through.
  template <class Sequence>
  void transfer(Sequence& items, Index from, Index to) const {
    Index count = items.size();
    transfer_bytes(std::as_writable_bytes(std::span(&count, 1)), from, to);
    items.resize(count);
    transfer_bytes(std::as_writable_bytes(std::span(items)), from, to);
  }

  /// Runs work that makes no collective call. If it throws on any rank, all ranks throw an
  /// AgreedError with the lowest such rank's message.
  void agree_on(const std::function<void()>& work) const;
  /// The same for work that is collective over a team, whose ranks throw any InputError together.
  /// Other failures may strike one rank alone, and so pass through.
  void agree_on_input(const std::function<void()>& work) const;
  /// As agree_on(), for work that only the root does.
  void on_root(const std::function<void()>& work) const {
    agree_on(is_root() ? work : [] {});
  }

 private:
  friend class Mailbox;
  friend class MpiSession;
  struct Handle;
  explicit Communicator(std::shared_ptr<const Handle> handle);
  void transfer_bytes(std::span<std::byte> bytes, Index from, Index to) const;

  std::shared_ptr<const Handle> handle_;
  Index rank_ = 0;
  Index size_ = 1;
};

/// Letters between two ranks, for which neither waits. One thread at a time may use it.
class Mailbox {
 public:
  struct Letter {
    Index from = 0;
    std::vector<double> numbers;
  };

  explicit Mailbox(Communicator group);
  /// Waits until its own letters are fetched.
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void post(Index to, std::vector<double> numbers);
  /// A rank's letters arrive in their order.
  std::optional<Letter> fetch();

 private:
  struct Posted;

  Communicator group_;
  std::vector<Posted> posted_;
};

/// MPI's lifetime. Without a launcher MPI is never started, which saves 0.4 s.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

  const Communicator& world() const { return world_; }

  /// Ends the other ranks too, after a failure of which they know nothing.
  void abort_others(int exit_code) const;

 private:
  bool started_ = false;
  Communicator world_;
};

}  // namespace winnow
