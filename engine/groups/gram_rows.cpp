#include "engine/groups/gram_rows.hpp"

#include <algorithm>

namespace winnow {

void GramRows::compute(Index window, Index column, DesignAlgebra& algebra) {
  const std::span columns = layout_.in_map_order(window);
  if (entries_.size() > std::min<Index>(budget_, absent / 2)) {
    entries_.clear();
    std::ranges::fill(starts_, absent);
  }
  std::vector<Index> markers(columns.size());
  std::ranges::transform(columns, markers.begin(),
                         [this](Index other) { return layout_.marker(other); });
  std::vector<double> products(columns.size());
  algebra.gram(std::array{layout_.marker(column)}, markers, products);

  starts_[column] = entries_.size();
  entries_.resize(entries_.size() + columns.size());
  const Index first = layout_.columns_of(window).first;
  for (Index at = 0; at < columns.size(); ++at)
    entries_[starts_[column] + columns[at] - first] = static_cast<float>(products[at]);
}

}  // namespace winnow
