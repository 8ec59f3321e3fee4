#include "engine/data/shared_update.hpp"

#include "engine/parallel/ledger.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {

void SharedUpdate::subtract(std::span<const Effect> changes, Residual& residual) {
  const Timed timed(Phase::updating);
  for (Index first = 0; first < changes.size(); first += steps_.size()) {
    subtract_batch(changes.subspan(first, std::min(steps_.size(), changes.size() - first)),
                   residual);
  }
}

void SharedUpdate::subtract_batch(std::span<const Effect> changes, Residual& residual) {
  const Shard& shard = design_.shard();
  const bool is_whole = shard.is_whole();
  const double* reaches = design_.reaches().data();
  const double* means = design_.means().data();
  const double* scales = design_.scales().data();
  double bound = 0;
  Index count = 0;
  for (const auto& [marker, change] : changes) {
    bound += std::abs(change) * reaches[marker];
    if (!is_whole && !shard.owns(marker)) continue;
    const Index slot = is_whole ? marker : shard.slot(marker);
    steps_[count++] = {{slot, nullptr, means[slot]}, change * scales[slot]};
  }
  const std::span steps(steps_.data(), count);
  const double unit = rounding_unit(bound);

  coordinates_.assign(residual.coordinates.size(), 0);
  if (!coordinates_.empty()) {
    // A loading is at most sqrt(n) reaches, which leaves eight of a double's bits to spare.
    kernels::vectorised([&, sums = std::span(coordinates_), fine = unit / 256] {
      for (const Effect& change : changes) {
        if (!shard.owns(change.marker)) continue;
        const double* loadings = design_.loadings(shard.slot(change.marker));
#pragma omp simd
        for (Index at = 0; at < sums.size(); ++at) {
          sums[at] += kernels::round_to(change.value * loadings[at], fine);
        }
      }
    });
  }

  RowVector& vector = residual.unprojected;
  if (is_whole) {
    columns_.subtract_rounded(steps, unit, vector);
  } else {
    own_part_.values.resize(vector.values.size());
    const std::span part = samples_.own(std::span(own_part_.values));
    std::ranges::fill(part, 0);
    columns_.subtract_rounded(steps, unit, own_part_);
    message_.assign_range(part);
    message_.append_range(coordinates_);
    shard.team().sum(message_);
    std::ranges::copy(std::span(message_).last(coordinates_.size()), coordinates_.begin());
    const std::span rows = samples_.own(std::span(vector.values));
    kernels::add_scaled(1, message_.data(), rows);
    vector.largest = kernels::largest_magnitude(rows);
    samples_.settle(vector);
  }
  for (Index at = 0; at < coordinates_.size(); ++at) residual.coordinates[at] -= coordinates_[at];
}

}  // namespace winnow
