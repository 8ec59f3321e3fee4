#include "engine/fitting/schedule.hpp"

#include "engine/error.hpp"

namespace winnow {

Schedule Schedule::from(std::optional<Index> iterations, std::optional<Index> burn_in,
                        Index first_kept) {
  if (iterations) {
    const Index discarded = burn_in.value_or(*iterations / 5);
    if (discarded >= *iterations) {
      throw InputError(
          "--burn-in {} leaves nothing of --iterations {}, which includes it; "
          "raise --iterations",
          discarded, *iterations);
    }
    return {discarded, *iterations, *iterations};
  }
  const Index discarded = burn_in.value_or(first_kept);
  return {discarded, discarded + first_kept, discarded + 256 * first_kept};
}

Index Schedule::first_at_least(Index sweeps) const {
  Index length = first_length;
  while (length < sweeps) length += length - burn_in;
  return length;
}

}  // namespace winnow
