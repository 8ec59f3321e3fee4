#pragma once

#include <optional>

#include "kernels/tile.hpp"

namespace winnow {

/// The lengths, burn-in included, at which chains are examined.
struct Schedule {
  Index burn_in = 0;
  Index first_length = 0;
  Index last_length = 0;

  /// A fixed number of iterations; or else kept sweeps that double from `first_kept`, which is also
  /// the default burn-in, up to a cap.
  static Schedule from(std::optional<Index> iterations, std::optional<Index> burn_in,
                       Index first_kept = 1000);
  bool is_fixed() const { return first_length == last_length; }
  Index first_at_least(Index sweeps) const;
};

}  // namespace winnow
