#include "engine/data/pair_columns.hpp"

#include <algorithm>

#include "engine/parallel/shard.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

/// Pairs with the same first marker share it: their products with a vector are those of their
/// second markers with the first times the vector.
class PairColumns::Algebra final : public ColumnAlgebra {
 public:
  Algebra(const PairColumns& columns, const RowSet& rows, std::span<const double> means,
          Index threads)
      : columns_(columns),
        means_(means),
        markers_(columns.markers_.algebra(rows, columns.centres_, threads)),
        mask_(rows.ones()),
        first_(rows.zeros()),
        product_(first_),
        column_(first_) {}

  void score(const RowVector& vector, Precision precision, std::span<const Index> slots,
             double* out) override {
    for (Index at = 0; at < slots.size(); at += seconds_.size()) {
      const Index first = columns_.pairs_[slots[at]].first;
      seconds_.clear();
      for (const Index slot : slots.subspan(at)) {
        if (columns_.pairs_[slot].first != first) break;
        seconds_.push_back(columns_.pairs_[slot].second);
      }
      product_.multiply(centred(first), vector);
      markers_->score(product_, precision, seconds_, out + at);
    }
    const double total = kernels::sum(vector.values);
    for (Index at = 0; at < slots.size(); ++at) out[at] -= means_[slots[at]] * total;
  }

  void gram(CentredColumn column, std::span<const Index> slots, double* out) override {
    std::ranges::fill(column_.values, 0);
    const ColumnStep step{column, -1};
    subtract({&step, 1}, column_);
    score(column_, Precision::sampling, slots, out);
  }

  void subtract(std::span<const ColumnStep> steps, RowVector& vector) override {
    subtract_runs(steps, 0, vector);
  }

  /// A run ends with its block, so it is the same on whichever rank holds that.
  void subtract_rounded(std::span<const ColumnStep> steps, double unit,
                        RowVector& vector) override {
    column_.values.assign(vector.values.size(), 0);
    while (!steps.empty()) {
      const Index end = round_up(steps[0].column.slot + 1, Shard::block_size);
      const Index count =
          std::ranges::count_if(steps.first(std::min(steps.size(), Shard::block_size)),
                                [=](const ColumnStep& one) { return one.column.slot < end; });
      subtract_runs(steps.first(count), unit, column_);
      steps = steps.subspan(count);
    }
    kernels::add_scaled(1, column_.values.data(), vector.values);
    vector.largest = kernels::largest_magnitude(vector.values);
  }

 private:
  const RowVector& centred(Index marker) {
    if (marker == held_) return first_;
    std::ranges::fill(first_.values, 0);
    const ColumnStep step{{marker, nullptr, columns_.centres_[marker]}, -1};
    markers_->subtract({&step, 1}, first_);
    held_ = marker;
    return first_;
  }

  /// A `unit` of 0 rounds nothing.
  void subtract_runs(std::span<const ColumnStep> steps, double unit, RowVector& vector) {
    for (; !steps.empty(); steps = steps.subspan(steps_.size())) {
      const Index first = columns_.pair_of(steps[0].column).first;
      double mean = 0;
      steps_.clear();
      for (const auto& [column, step] : steps) {
        const MarkerPair pair = columns_.pair_of(column);
        if (pair.first != first) break;
        steps_.push_back({{pair.second, nullptr, columns_.centres_[pair.second]}, -step});
        mean += step * column.mean;
      }
      std::ranges::fill(product_.values, 0);
      markers_->subtract(steps_, product_);
      kernels::for_each(vector.values.size(),
                        [=, to = vector.values.data(), left = centred(first).values.data(),
                         right = product_.values.data(), mask = mask_.values.data()](Index row) {
                          to[row] -=
                              kernels::round_to(left[row] * right[row] - mean * mask[row], unit);
                        });
    }
    vector.largest = kernels::largest_magnitude(vector.values);
  }

  const PairColumns& columns_;
  std::span<const double> means_;
  std::unique_ptr<ColumnAlgebra> markers_;
  RowVector mask_;
  RowVector first_;
  Index held_ = ~Index{0};  ///< the marker in `first_`
  RowVector product_;
  RowVector column_;
  std::vector<Index> seconds_;
  std::vector<ColumnStep> steps_;
};

std::vector<Index> renumber(std::span<MarkerPair> pairs) {
  std::vector<Index> markers;
  for (const MarkerPair& pair : pairs) markers.insert(markers.end(), {pair.first, pair.second});
  std::ranges::sort(markers);
  markers.erase(std::ranges::unique(markers).begin(), markers.end());
  const auto place = [&](Index marker) -> Index {
    return std::ranges::lower_bound(markers, marker) - markers.begin();
  };
  for (MarkerPair& pair : pairs) pair = {place(pair.first), place(pair.second)};
  return markers;
}

MarkerPair PairColumns::pair_of(const CentredColumn& column) const {
  if (column.copy == nullptr) return pairs_[column.slot];
  const auto& words = reinterpret_cast<const kernels::Tile*>(column.copy)->words;
  return {words[0], words[1]};
}

void PairColumns::copy_column(Index slot, std::byte* out) const {
  *reinterpret_cast<kernels::Tile*>(out) = {{pairs_[slot].first, pairs_[slot].second}};
}

std::unique_ptr<Columns> PairColumns::from_copies(std::span<const kernels::Tile> copies,
                                                  ColumnUse /*use*/) const {
  std::vector<MarkerPair> pairs(copies.size());
  std::ranges::transform(copies, pairs.begin(), [](const kernels::Tile& copy) {
    return MarkerPair{copy.words[0], copy.words[1]};
  });
  return std::make_unique<PairColumns>(markers_, centres_, std::move(pairs));
}

void PairColumns::expand(Index slot, double* out) const {
  const MarkerPair pair = pairs_[slot];
  std::vector<double> second(padded_rows(rows()));
  markers_.expand(pair.first, out);
  markers_.expand(pair.second, second.data());
  kernels::for_each(second.size(), [=, other = second.data(), centre = centres_[pair.first],
                                    other_centre = centres_[pair.second]](Index row) {
    const double product = (out[row] - centre) * (other[row] - other_centre);
    out[row] = std::isnan(product) ? 0 : product;
  });
}

ColumnMoments PairColumns::moments(Index slot, const RowSet& rows) const {
  std::vector<double> values(padded_rows(this->rows()));
  expand(slot, values.data());
  ColumnMoments moments = moments_of(values.data(), rows);
  // Identical markers with two equally common values have a constant product, but for rounding.
  if (moments.reach <= 1e-12 * std::abs(moments.mean)) moments.squared_deviations = 0;
  return moments;
}

std::unique_ptr<ColumnAlgebra> PairColumns::algebra(const RowSet& rows,
                                                    std::span<const double> means,
                                                    Index threads) const {
  return std::make_unique<Algebra>(*this, rows, means, threads);
}

}  // namespace winnow
