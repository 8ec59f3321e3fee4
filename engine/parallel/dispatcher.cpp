#include "engine/parallel/dispatcher.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace winnow {
namespace {

// The numbers that open a team's report, before its outcomes, and the root's answer.
enum Report : Index { waiting_crews, room_in_queue, team_stops, is_last_report, report_size };
enum Answer : Index { first_dealt, first_not_dealt, run_stops };

void rest() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

}  // namespace

Dispatcher::Dispatcher(const ReplicateTask& task, const Teams& teams, Index crews, Index batches,
                       Supervisor& outside, Outcomes& outcomes)
    : task_(task),
      teams_(teams),
      crews_(crews),
      batches_(batches),
      outside_(outside),
      outcomes_(outcomes),
      known_at_first_(outcomes.size()),
      mailbox_(teams.world()),
      next_batch_(std::min(batches, crews * teams.count())) {
  for (Index batch = teams.own_index(); batch < next_batch_; batch += teams.count())
    queue_.push_back(batch);
}

std::optional<Index> Dispatcher::take() {
  std::unique_lock lock(mutex_);
  ++waiting_;
  for (attend(); queue_.empty() && next_batch_ < batches_ && !is_stopping_; attend()) {
    if (teams_.world().is_root()) {
      queue_.push_back(next_batch_++);
      break;
    }
    lock.unlock();
    rest();
    lock.lock();
  }
  --waiting_;
  if (is_stopping_ || queue_.empty()) return {};
  const Index batch = queue_.front();
  queue_.pop_front();
  return batch;
}

void Dispatcher::deliver(Outcomes outcomes) {
  const std::scoped_lock lock(mutex_);
  outcomes_.merge(outcomes);
}

void Dispatcher::halt() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
}

Supervisor::Request Dispatcher::poll() {
  const std::scoped_lock lock(mutex_);
  attend();
  return is_stopping_ ? Request::stop : Request::carry_on;
}

void Dispatcher::attend() {
  const Request request = outside_.poll();
  is_stopping_ = is_stopping_ || request == Request::stop;
  if (!teams_.own().is_root()) return;
  if (!teams_.world().is_root()) return consult();

  serve();
  if (request == Request::checkpoint) outside_.store(task_.name, save_outcomes(outcomes_));
  const auto now = std::chrono::steady_clock::now();
  if (now < next_display_) return;
  next_display_ = now + std::chrono::milliseconds(100);
  outside_.show_progress(outcomes_.size() - known_at_first_,
                         std::max(task_.count, outcomes_.size()) - known_at_first_);
}

void Dispatcher::serve() {
  while (const std::optional<Mailbox::Letter> letter = mailbox_.fetch()) {
    const std::span numbers(letter->numbers);
    unflatten(numbers.subspan(report_size), outcomes_);
    is_stopping_ = is_stopping_ || numbers[team_stops] != 0;
    if (numbers[is_last_report] != 0) {
      ++closed_teams_;
      continue;
    }
    const auto first = static_cast<double>(next_batch_);
    next_batch_ += share_for(static_cast<Index>(numbers[waiting_crews]),
                             static_cast<Index>(numbers[room_in_queue]));
    mailbox_.post(letter->from,
                  {first, static_cast<double>(next_batch_), is_stopping_ ? 1.0 : 0.0});
  }
}

/// Near the end, a batch that lay in one team's queue could have been done sooner by another.
Index Dispatcher::share_for(Index waiting, Index room) const {
  const Index left = batches_ - next_batch_;
  return std::min(left, std::max(waiting, std::min(room, left / teams_.count())));
}

void Dispatcher::consult() {
  if (const std::optional<Mailbox::Letter> answer = mailbox_.fetch()) {
    const std::span numbers(answer->numbers);
    next_batch_ = static_cast<Index>(numbers[first_not_dealt]);
    for (auto batch = static_cast<Index>(numbers[first_dealt]); batch < next_batch_; ++batch)
      queue_.push_back(batch);
    is_stopping_ = is_stopping_ || numbers[run_stops] != 0;
    awaits_answer_ = false;
  }
  const bool needs_work = (waiting_ > queue_.size() || !has_asked_) && next_batch_ < batches_;
  if (!awaits_answer_ && !is_stopping_ && (needs_work || !outcomes_.empty())) report(false);
}

void Dispatcher::report(bool is_last) {
  const auto beyond_the_queue = [this](Index count) {
    return static_cast<double>(count - std::min(count, queue_.size()));
  };
  std::vector<double> numbers{beyond_the_queue(waiting_), beyond_the_queue(waiting_ + 2 * crews_),
                              is_stopping_ ? 1.0 : 0.0, is_last ? 1.0 : 0.0};
  flatten(std::exchange(outcomes_, {}), numbers);
  mailbox_.post(0, std::move(numbers));
  has_asked_ = true;
  awaits_answer_ = !is_last;
}

bool Dispatcher::close() {
  if (!teams_.own().is_root()) return false;
  const bool is_root = teams_.world().is_root();
  for (attend(); is_root ? closed_teams_ < teams_.count() : awaits_answer_; attend()) rest();
  if (!is_root) report(true);
  return is_stopping_;
}

}  // namespace winnow
