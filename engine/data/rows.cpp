#include "engine/data/rows.hpp"

#include "kernels/dense.hpp"

namespace winnow {

RowSet::RowSet(std::vector<Index> rows, Index stored_rows)
    : rows_(std::move(rows)), mask_(divide_up(stored_rows, kernels::tile_rows), kernels::Tile{}) {
  for (const Index row : rows_) kernels::set_code(mask_.data(), row, 3);
}

RowVector RowSet::spread(std::span<const double> values) const {
  RowVector vector{.values = kernels::AlignedVector<double>(mask_.size() * kernels::tile_rows),
                   .largest = kernels::largest_magnitude(values)};
  for (Index at = 0; at < rows_.size(); ++at) vector.values[rows_[at]] = values[at];
  return vector;
}

}  // namespace winnow
