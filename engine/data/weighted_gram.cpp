#include "engine/data/weighted_gram.hpp"

#include <algorithm>

namespace winnow {

void WeightedGram::fetch(Index marker, DesignAlgebra& algebra) {
  std::ranges::fill(column_.unprojected.values, 0);
  algebra.subtract(std::array{Effect{marker, -1}}, column_);
}

void WeightedGram::products(const RowVector& weights, std::span<const Index> markers,
                            DesignAlgebra& algebra, std::span<double> out) {
  product_.unprojected.multiply(column_.unprojected, weights);
  algebra.score(product_, markers, Precision::sampling, out);
}

void WeightedGram::open(const RowVector& weights, std::span<const Index> markers,
                        DesignAlgebra& algebra) {
  weights_ = &weights;
  markers_ = markers;
  algebra_ = &algebra;
  norms_.resize(markers.size());
  products_.resize(markers.size());
  algebra.weighted_squares(weights, markers, norms_);
  owners_.clear();
  rows_.clear();
}

const float* WeightedGram::row(Index position) {
  const Index first = (std::ranges::find(owners_, position) - owners_.begin()) * markers_.size();
  if (first == rows_.size()) {
    owners_.push_back(position);
    fetch(markers_[position], *algebra_);
    products(*weights_, markers_, *algebra_, products_);
    rows_.append_range(products_);
  }
  return &rows_[first];
}

}  // namespace winnow
