#pragma once

#include <array>
#include <string_view>

#include "kernels/tile.hpp"

namespace winnow {

/// Deciding is all that a job does outside the other phases. Communicating includes waiting.
enum class Phase { idle, scoring, deciding, updating, communicating, checkpointing };

inline constexpr std::array<std::string_view, 6> phase_names{
    "idle", "scoring", "deciding", "updating", "communicating", "checkpointing"};

/// Where a rank's time went, summed over the threads that lead jobs.
struct Ledger {
  std::array<double, phase_names.size()> seconds{};
  double messages = 0;
  double bytes = 0;

  /// While no other thread is at work.
  static Ledger so_far();
  static void count_message(Index bytes);
};

/// While it lives, this thread's time goes to one phase. Scoring and updating count only within a
/// job, so that threads which help with one are not counted twice.
class Timed {
 public:
  explicit Timed(Phase phase);
  ~Timed();
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  Phase outer_;
};

}  // namespace winnow
