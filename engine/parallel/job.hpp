#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// Named arrays that do not depend on ranks or threads: a job's state, or its results.
using Snapshot = std::map<std::string, std::vector<double>>;

/// The entries of `part` under names that start with `prefix`, and the way back.
void nest(const std::string& prefix, Snapshot part, Snapshot& whole);
Snapshot nested(const std::string& prefix, const Snapshot& whole);

/// Puts each array of `more` at the end of its namesake.
void append(Snapshot more, Snapshot& whole);

/// One independent piece of work, such as a chain. All ranks of a team call it together.
class Job {
 public:
  virtual ~Job() = default;

  virtual Index steps_done() const = 0;
  /// Whether it has ended by itself, short of any target.
  virtual bool is_finished() const { return false; }
  /// Takes one step, with the scratch memory of the given worker thread.
  virtual void advance(Index worker) = 0;
  /// Whole on the team's root.
  virtual Snapshot save() const = 0;
  /// Every rank passes the whole snapshot.
  virtual void load(const Snapshot& snapshot) = 0;
};

}  // namespace winnow
