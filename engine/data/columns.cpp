#include "engine/data/columns.hpp"

#include "engine/parallel/threads.hpp"

namespace winnow {

ColumnMoments moments_of(const double* values, const RowSet& rows) {
  ColumnMoments moments;  // Welford's recurrence leaves a constant column exactly constant
  for (const Index row : rows.rows()) {
    if (std::isnan(values[row])) continue;
    const double deviation = values[row] - moments.mean;
    moments.mean += deviation / static_cast<double>(++moments.called);
    moments.squared_deviations += deviation * (values[row] - moments.mean);
  }
  for (const Index row : rows.rows()) {
    // A missing call, as the second argument, changes nothing.
    moments.reach = std::max(moments.reach, std::abs(values[row] - moments.mean));
  }
  return moments;
}

const SampleShard& Columns::samples() const {
  static const SampleShard whole;
  return whole;
}

void Columns::moments_from(Index first, const RowSet& rows, Index threads,
                           std::span<ColumnMoments> out) const {
  split_over_threads(out.size(), threads, [&](Index at, Index last) {
    for (; at < last; ++at) out[at] = moments(first + at, rows);
  });
}

}  // namespace winnow
