#include "engine/parallel/farm.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "engine/parallel/ledger.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {
namespace {

/// Ranks meet this often. mpirun follows SIGTERM with SIGKILL after one second.
constexpr std::chrono::milliseconds slice{100};

/// Copies a snapshot between ranks; `pass` moves one vector or string.
template <class Pass>
void pass_snapshot(Snapshot& snapshot, Pass pass) {
  std::string names;
  for (const auto& entry : snapshot) names += entry.first + '\n';
  pass(names);
  for (Index start = 0; start < names.size();) {
    const Index end = names.find('\n', start);
    pass(snapshot[names.substr(start, end - start)]);
    start = end + 1;
  }
}

}  // namespace

Farm::Farm(const Teams& teams, Index threads, Index jobs_per_team, Supervisor& supervisor)
    : teams_(teams),
      threads_(threads),
      workers_(teams.own().size() == 1 && jobs_per_team > 1 ? std::min(threads, jobs_per_team) : 1),
      supervisor_(supervisor) {}

bool Farm::takes_one_of_next(Index count, Index skipped) const {
  const Index teams = teams_.count();
  return (teams_.own_index() + teams - team_of(entries_.size() + skipped)) % teams < count;
}

Farm::Ticket Farm::add(std::string name, const std::function<std::unique_ptr<Job>()>& make,
                       Index length) {
  const Ticket ticket = entries_.size();
  const Communicator& world = teams_.world();
  Snapshot stored;
  world.on_root([&] {
    stored = supervisor_.restore(name);
    if (stored.empty() && length > 0) stored = supervisor_.recall_chain(name, length);
  });
  const Index leader = teams_.leader(team_of(ticket));
  pass_snapshot(stored, [&](auto& items) { world.transfer(items, 0, leader); });

  std::unique_ptr<Job> job;
  if (takes_one_of_next(1)) {
    pass_snapshot(stored, [&](auto& items) { teams_.own().broadcast(items, 0); });
    job = make();
    if (!stored.empty()) job->load(stored);
  }
  entries_.push_back({.name = std::move(name), .job = std::move(job)});
  return ticket;
}

bool Farm::keeps_finished_jobs() const {
  return teams_.world().any(teams_.world().is_root() && supervisor_.keeps_finished_jobs());
}

void Farm::archive_chain(Ticket ticket) {
  if (!keeps_finished_jobs()) return;
  const Snapshot state = collect(ticket);
  const Entry& entry = entries_[ticket];
  teams_.world().on_root([&] { supervisor_.archive_chain(entry.name, state, entry.target); });
}

void Farm::retire(Ticket ticket, bool work_follows) {
  if (work_follows && keeps_finished_jobs()) store(ticket);
  entries_[ticket].job.reset();
  entries_[ticket].live = false;
}

Index Farm::steps_done(Ticket ticket) const {
  const auto& job = entries_[ticket].job;
  return teams_.world().sum(job && teams_.own().is_root() ? job->steps_done() : 0);
}

void Farm::run() {
  using Request = Supervisor::Request;
  const Communicator& world = teams_.world();
  for (Entry& entry : entries_) entry.first_step = entry.job ? entry.job->steps_done() : 0;
  for (bool finished = false; !finished;) {
    world.agree_on_input([&] { advance_for_a_slice(); });
    const Request request = supervisor_.poll();
    std::array<double, 4> totals{};
    auto& [done, left, checkpoints, stops] = totals;
    for (const Entry& entry : entries_) {
      if (!entry.job || !teams_.own().is_root()) continue;
      done += static_cast<double>(entry.job->steps_done() - entry.first_step);
      left += static_cast<double>(entry.steps_left());
    }
    checkpoints = request == Request::carry_on ? 0 : 1;
    stops = request == Request::stop ? 1 : 0;
    world.sum(totals);

    finished = left == 0;
    if (world.is_root()) {
      supervisor_.show_progress(static_cast<Index>(done), static_cast<Index>(done + left));
    }
    for (Ticket ticket = 0; checkpoints > 0 && ticket < entries_.size(); ++ticket) {
      if (entries_[ticket].live) store(ticket);
    }
    if (stops > 0) throw Stopped{};
  }
}

void Farm::advance_for_a_slice() {
  std::vector<Entry*> queue;
  for (Entry& entry : entries_) {
    if (entry.steps_left() > 0) queue.push_back(&entry);
  }
  // Longest first, so that the workers finish together.
  std::ranges::stable_sort(queue, std::greater{}, &Entry::steps_left);
  const auto deadline = std::chrono::steady_clock::now() + slice;
  std::atomic<Index> next = 0;
  in_parallel(workers_, [&](Index worker) {
    const Timed timed(Phase::deciding);
    for (Index taken = next++; taken < queue.size(); taken = next++) {
      while (queue[taken]->steps_left() > 0) {
        queue[taken]->job->advance(worker);
        if (teams_.own().any(std::chrono::steady_clock::now() > deadline)) return;
      }
    }
  });
}

Snapshot Farm::collect(Ticket ticket) const {
  return collect(ticket, [&] { return entries_[ticket].job->save(); });
}

Snapshot Farm::collect(Ticket ticket, const std::function<Snapshot()>& make) const {
  Snapshot snapshot = entries_[ticket].job ? make() : Snapshot{};
  const Index leader = teams_.leader(team_of(ticket));
  pass_snapshot(snapshot, [&](auto& items) { teams_.world().transfer(items, leader, 0); });
  return snapshot;
}

void Farm::store(Ticket ticket) {
  const Timed timed(Phase::checkpointing);
  const Snapshot state = collect(ticket);
  teams_.world().on_root([&] { supervisor_.store(entries_[ticket].name, state); });
}

}  // namespace winnow
