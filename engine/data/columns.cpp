#include "engine/data/columns.hpp"

#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"

namespace winnow {

ColumnMoments moments_of(const double* values, const RowSet& rows) {
  const auto first =
      std::ranges::find_if(rows.rows(), [=](Index row) { return !std::isnan(values[row]); });
  if (first == rows.rows().end()) return {};
  const double origin = values[*first];  // so that a constant column stays exactly constant
  ColumnMoments moments;
  for (const Index row : rows.rows()) {
    if (std::isnan(values[row])) continue;
    moments.mean += values[row] - origin;
    ++moments.called;
  }
  moments.mean = origin + moments.mean / static_cast<double>(moments.called);
  for (const Index row : rows.rows()) {
    if (std::isnan(values[row])) continue;
    const double deviation = values[row] - moments.mean;
    moments.squared_deviations += deviation * deviation;
    moments.reach = std::max(moments.reach, std::abs(deviation));
  }
  return moments;
}

void ColumnAlgebra::squares(const RowVector& weights, Precision /*precision*/,
                            std::span<const double> means, std::span<const Index> slots,
                            double* out) {
  RowVector column;
  for (const Index slot : slots) {
    column.values.assign(weights.values.size(), 0);
    subtract(std::array{ColumnStep{{slot, nullptr, means[slot]}, 1}}, column);
    column.multiply(column, column);
    *out++ = kernels::dot(column.values, weights.values.data());
  }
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
