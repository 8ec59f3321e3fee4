#pragma once

#include <deque>
#include <mutex>

#include "engine/parallel/replicates.hpp"

namespace winnow {

/// Hands batches of replicates to the crews of one team. The world's root deals them and keeps the
/// outcomes; other teams ask it by letter, ahead of their need, so that no rank waits for another
/// while work is left. Crews call it side by side, on their team's root.
class Dispatcher final : public Supervisor {
 public:
  /// On the world's root, `outcomes` has those that are known, and gets the others.
  Dispatcher(const ReplicateTask& task, const Teams& teams, Index crews, Index batches,
             Supervisor& outside, Outcomes& outcomes);

  /// Waits for a batch, unless none is left or the run is to stop.
  std::optional<Index> take();
  void deliver(Outcomes outcomes);
  /// Ends the other crews' work, after a request to stop or a fault.
  void halt();
  /// Also attends to letters, progress and checkpoints.
  Request poll() override;

  /// Once the team's crews have ended. Returns when the root has every outcome, and says there
  /// whether the run is to stop.
  bool close();

 private:
  void attend();
  void serve();
  void consult();
  /// How many batches a team gets whose `waiting` crews have none, and which has `room` for more.
  Index share_for(Index waiting, Index room) const;
  void report(bool is_last);

  const ReplicateTask& task_;
  const Teams& teams_;
  Index crews_;
  Index batches_;
  Supervisor& outside_;
  Outcomes& outcomes_;  ///< off the root, those that it has not been told of
  Index known_at_first_;

  std::mutex mutex_;
  Mailbox mailbox_;
  std::deque<Index> queue_;
  Index next_batch_;  ///< the first that the root has not dealt
  Index waiting_ = 0;
  bool is_stopping_ = false;
  bool has_asked_ = false;
  bool awaits_answer_ = false;
  Index closed_teams_ = 1;
  std::chrono::steady_clock::time_point next_display_;
};

}  // namespace winnow
