#include "engine/penalised/watch.hpp"

#include <algorithm>

#include "kernels/indexing.hpp"

namespace winnow {

Watch::Watch(Regressors& regressors, Loss& loss, const Grouping& grouping, Index responses)
    : regressors_(regressors),
      loss_(loss),
      grouping_(grouping),
      responses_(responses),
      usable_(regressors.usable()),
      lengths_(regressors.size()),
      reference_sizes_(regressors.size()),
      held_(regressors.size()),
      bounds_(regressors.size()),
      scores_(regressors.size() * responses) {
  for (const Index column : usable_) lengths_[column] = std::sqrt(regressors.norms()[column]);
  longest_ = std::ranges::max(lengths_);
}

double Watch::noise(Precision precision) const {
  double largest = 0;
  for (Index k = 0; k < responses_; ++k) largest += loss_.gradient(k).unprojected.largest;
  return (precision == Precision::sampling ? 0x1p-21 : 1e-11) * largest * longest_ *
         std::max(regressors_.design().largest_weight(), 1.0);
}

void Watch::hold(Index group, bool is_held) {
  for (const Index column : grouping_[group]) held_[column] = is_held ? 1e150 : 0;
}

std::span<const Index> Watch::look(const Penalty& penalty, Precision precision) {
  if (precision == Precision::sampling && !reference_.empty()) {
    double squares = 0;
    for (Index k = 0; k < responses_; ++k) {
      Residual moved = loss_.gradient(k);
      moved.add(-1, reference_[k]);
      squares += regressors_.design().dot(moved, moved);
    }
    find_suspects(penalty, std::sqrt(std::max(squares, 0.0)));
    const auto held =
        std::ranges::count_if(columns_, [&](Index column) { return held_[column] > 0; });
    if (3 * (columns_.size() - held) < usable_.size() - held) {
      score(columns_, precision);
      return suspects_;
    }
  }
  score(usable_, precision);
  reference_.resize(responses_);
  for (Index k = 0; k < responses_; ++k) reference_[k] = loss_.gradient(k);
  for (const Index column : usable_) reference_sizes_[column] = size_of(column);
  find_suspects(penalty, 0);
  return suspects_;
}

void Watch::find_suspects(const Penalty& penalty, double distance) {
  kernels::for_each(bounds_.size(), [=, to = bounds_.data(), sizes = reference_sizes_.data(),
                                     lengths = lengths_.data(), held = held_.data()](Index at) {
    to[at] = sizes[at] + distance * lengths[at] + held[at];
  });
  const double threshold = penalty.rows;
  if (penalty.groups > 0) {
    suspects_.clear();
    for (Index group = 0; group < grouping_.size(); ++group) {
      const bool is_suspect =
          penalty.excess(grouping_[group], [&](Index at) { return bounds_[at]; }) > 0;
      if (is_suspect) suspects_.push_back(group);
      for (const Index column : grouping_[group]) bounds_[column] = is_suspect ? threshold + 1 : 0;
    }
  }
  columns_.resize(bounds_.size());
  Index* next = columns_.data();
  for (Index column = 0; const double bound : bounds_) {
    *next = column++;
    next += bound > threshold ? 1 : 0;
  }
  columns_.resize(next - columns_.data());
  if (penalty.groups == 0) suspects_ = columns_;
}

void Watch::score(std::span<const Index> columns, Precision precision) {
  products_.resize(columns.size());
  for (Index k = 0; k < responses_; ++k) {
    regressors_.score(loss_.gradient(k), columns, precision, products_);
    for (Index at = 0; at < columns.size(); ++at)
      scores_[columns[at] * responses_ + k] = products_[at];
  }
}

}  // namespace winnow
