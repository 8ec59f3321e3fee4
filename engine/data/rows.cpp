#include "engine/data/rows.hpp"

#include "engine/indices.hpp"
#include "kernels/dense.hpp"

namespace winnow {

void RowVector::multiply(const RowVector& first, const RowVector& second) {
  values.resize(first.values.size());
  largest = kernels::multiply(first.values.data(), second.values.data(), values);
}

RowSet::RowSet(std::vector<Index> rows, Index stored_rows)
    : rows_(std::move(rows)), mask_(divide_up(stored_rows, kernels::tile_rows), kernels::Tile{}) {
  for (const Index row : rows_) kernels::set_code(mask_.data(), row, 3);
}

RowSet RowSet::all(Index stored_rows) { return {indices_below(stored_rows), stored_rows}; }

RowVector RowSet::spread(std::span<const double> values) const {
  RowVector vector = zeros();
  vector.largest = kernels::largest_magnitude(values);
  for (Index at = 0; at < rows_.size(); ++at) vector.values[rows_[at]] = values[at];
  return vector;
}

}  // namespace winnow
