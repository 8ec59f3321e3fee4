#pragma once

#include "engine/data/regions.hpp"

namespace winnow {

/// How a sweep groups the markers. A window is scored at once; within it, a rule decides one
/// neighbourhood at a time, in any order. A grid follows from the data, never from the ranks.
class Grid {
 public:
  /// Windows are whole neighbourhoods, about `window_size` markers in all.
  Grid(Partition neighbourhoods, Index window_size);

  /// Neighbourhoods of equal size.
  static Partition regular(Index markers, Index size);
  /// Regions, with small ones joined and large ones divided.
  static Partition around_regions(const Partition& regions, Index least, Index most);
  /// From the middle of each part to the middle of the next, so that no boundary is shared.
  static Partition staggered(const Partition& parts);

  const Partition& windows() const { return windows_; }
  const Partition& neighbourhoods() const { return neighbourhoods_; }

 private:
  Partition neighbourhoods_;
  Partition windows_;
};

}  // namespace winnow
