#include "engine/parallel/communicator.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <mpi.h>

#include "engine/error.hpp"
#include "engine/parallel/ledger.hpp"

namespace winnow {
namespace {

/// MPI counts are ints, so long messages go in pieces.
template <class T, class Call>
void in_pieces(std::span<T> items, Call call) {
  constexpr Index piece = Index{1} << 27;
  for (Index at = 0; at < items.size(); at += piece) {
    const std::span own = items.subspan(at, std::min(piece, items.size() - at));
    const Timed timed(Phase::communicating);
    Ledger::count_message(own.size_bytes());
    call(own.data(), static_cast<int>(own.size()));
  }
}

template <class T>
void reduce(std::span<T> values, MPI_Op operation, MPI_Comm group) {
  in_pieces(values, [&](T* data, int count) {
    MPI_Allreduce(MPI_IN_PLACE, data, count, std::is_integral_v<T> ? MPI_UINT64_T : MPI_DOUBLE,
                  operation, group);
  });
}

constexpr int letter_tag = 1;

bool under_launcher() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

/// On one node, Open MPI would spend 0.2 s in looking for networks that it will not use.
void prefer_shared_memory() {
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (all != nullptr && local != nullptr && std::string_view(all) == local)
    setenv("OMPI_MCA_pml", "ob1", 0);
}

}  // namespace

struct Communicator::Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    // Freeing is collective, and a rank that is failing may be alone in that.
    if (group != MPI_COMM_WORLD && std::uncaught_exceptions() == 0) MPI_Comm_free(&group);
  }
  MPI_Comm group = MPI_COMM_WORLD;
};

Communicator::Communicator(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(handle_->group, &rank);
  MPI_Comm_size(handle_->group, &size);
  rank_ = rank;
  size_ = size;
}

Communicator Communicator::split(Index colour) const {
  if (size_ == 1) return {};
  auto part = std::make_shared<Handle>();
  MPI_Comm_split(handle_->group, static_cast<int>(colour), 0, &part->group);
  return Communicator(part);
}

Communicator Communicator::node() const {
  if (size_ == 1) return {};
  auto part = std::make_shared<Handle>();
  MPI_Comm_split_type(handle_->group, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part->group);
  return Communicator(part);
}

void* Communicator::allocate_shared(Index bytes) const {
  Index room = bytes + sizeof(kernels::Tile);
  void* start = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate_shared(static_cast<MPI_Aint>(is_root() ? room : 0), 1, MPI_INFO_NULL,
                          handle_->group, static_cast<void*>(&start), &window);
  MPI_Aint size = 0;
  int unit = 0;
  MPI_Win_shared_query(window, 0, &size, &unit, static_cast<void*>(&start));
  return std::align(sizeof(kernels::Tile), bytes, start, room);
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_SUM, handle_->group);
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
  if (size_ > 1) reduce(std::span(&value, 1), MPI_SUM, handle_->group);
  return value;
}

std::uint64_t Communicator::minimum(std::uint64_t value) const {
  if (size_ > 1) reduce(std::span(&value, 1), MPI_MIN, handle_->group);
  return value;
}

void Communicator::maximum(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_MAX, handle_->group);
}

void Communicator::all_gather(std::span<double> values, std::span<const int> counts,
                              std::span<const int> offsets) const {
  if (size_ == 1) return;
  const Timed timed(Phase::communicating);
  Ledger::count_message(values.size_bytes());
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, values.data(), counts.data(), offsets.data(),
                 MPI_DOUBLE, handle_->group);
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, Index from) const {
  if (size_ == 1) return;
  in_pieces(bytes, [&](std::byte* data, int count) {
    MPI_Bcast(data, count, MPI_BYTE, static_cast<int>(from), handle_->group);
  });
}

void Communicator::transfer_bytes(std::span<std::byte> bytes, Index from, Index to) const {
  if (from == to || (rank_ != from && rank_ != to)) return;
  in_pieces(bytes, [&](std::byte* data, int count) {
    if (rank_ == from) MPI_Send(data, count, MPI_BYTE, static_cast<int>(to), 0, handle_->group);
    if (rank_ == to) {
      MPI_Recv(data, count, MPI_BYTE, static_cast<int>(from), 0, handle_->group, MPI_STATUS_IGNORE);
    }
  });
}

void Communicator::agree_on(const std::function<void()>& work) const {
  std::string message;
  bool failed = true;
  bool bad_input = false;
  try {
    work();
    failed = false;
  } catch (const InputError& error) {
    message = error.what();
    bad_input = true;
  } catch (const std::exception& error) {
    message = failure_message(error);
  }
  const Index first_failed = minimum(failed ? rank_ : size_);
  if (first_failed == size_) return;
  broadcast(message, first_failed);
  throw AgreedError(message, any(bad_input && rank_ == first_failed));
}

void Communicator::agree_on_input(const std::function<void()>& work) const {
  std::exception_ptr fault;
  try {
    work();
  } catch (const InputError&) {
    fault = std::current_exception();
  }
  agree_on([&] {
    if (fault) std::rethrow_exception(fault);
  });
}

struct Mailbox::Posted {
  std::vector<double> numbers;
  MPI_Request request = MPI_REQUEST_NULL;
};

Mailbox::Mailbox(Communicator group) : group_(std::move(group)) {}

Mailbox::~Mailbox() {
  if (std::uncaught_exceptions() > 0) return;
  for (Posted& one : posted_) MPI_Wait(&one.request, MPI_STATUS_IGNORE);
}

void Mailbox::post(Index to, std::vector<double> numbers) {
  Posted& one = posted_.emplace_back(Posted{std::move(numbers)});
  Ledger::count_message(std::span(one.numbers).size_bytes());
  MPI_Isend(one.numbers.data(), static_cast<int>(one.numbers.size()), MPI_DOUBLE,
            static_cast<int>(to), letter_tag, group_.handle_->group, &one.request);
}

std::optional<Mailbox::Letter> Mailbox::fetch() {
  if (group_.size() == 1) return {};
  int flag = 0;
  for (Posted& one : posted_) MPI_Test(&one.request, &flag, MPI_STATUS_IGNORE);
  std::erase_if(posted_, [](const Posted& one) { return one.request == MPI_REQUEST_NULL; });

  // Open MPI takes in new messages only after a probe has failed.
  MPI_Status status;
  flag = 0;
  for (Index attempt = 0; attempt < 2 && flag == 0; ++attempt) {
    MPI_Iprobe(MPI_ANY_SOURCE, letter_tag, group_.handle_->group, &flag, &status);
  }
  if (flag == 0) return {};
  int count = 0;
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  Letter letter{static_cast<Index>(status.MPI_SOURCE), std::vector<double>(count)};
  MPI_Recv(letter.numbers.data(), count, MPI_DOUBLE, status.MPI_SOURCE, letter_tag,
           group_.handle_->group, MPI_STATUS_IGNORE);
  return letter;
}

MpiSession::MpiSession() : started_(under_launcher()) {
  if (!started_) return;
  prefer_shared_memory();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  world_ = Communicator(std::make_shared<Communicator::Handle>());
}

MpiSession::~MpiSession() {
  if (started_) MPI_Finalize();
}

void MpiSession::abort_others(int exit_code) const {
  if (world_.size() > 1) MPI_Abort(MPI_COMM_WORLD, exit_code);
}

}  // namespace winnow
