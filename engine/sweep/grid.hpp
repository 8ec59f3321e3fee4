#pragma once

#include "engine/data/partition.hpp"

namespace winnow {

/// How a sweep groups the markers. A window is scored at once; within it, a rule decides one
/// neighbourhood at a time, in any order. A grid follows from the data, never from the ranks.
struct Grid {
  Partition neighbourhoods;
  Partition windows;  ///< of whole neighbourhoods
};

}  // namespace winnow
