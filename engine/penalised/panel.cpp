#include "engine/penalised/panel.hpp"

#include <algorithm>
#include <numeric>

namespace winnow {

void PanelWindow::add(Index group, std::span<const Index> columns) {
  pieces_.push_back({group, columns.size()});
  columns_.append_range(columns);
}

void PanelWindow::drop(const std::function<bool(Index)>& is_dropped_group) {
  constexpr Index gone = ~Index{0};
  std::vector<Index> kept;
  std::vector<Index> new_position;
  for (const Piece& piece : pieces_) {
    const bool stays = !is_dropped_group(piece.group);
    for (Index member = 0; member < piece.size; ++member) {
      new_position.push_back(stays ? kept.size() : gone);
      if (stays) kept.push_back(new_position.size() - 1);
    }
  }
  if (kept.size() == size()) return;
  std::erase_if(pieces_, [&](const Piece& piece) { return is_dropped_group(piece.group); });
  for (Index at = 0; at < kept.size(); ++at) {
    columns_[at] = columns_[kept[at]];
    for (Index k = 0; k < curvatures_; ++k) {
      std::ranges::transform(kept, &gram_[k * response_stride_ + at * stride_],
                             [from = row(kept[at], k)](Index other) { return from[other]; });
    }
  }
  columns_.resize(kept.size());
  for (Index& position : positions_) position = new_position[position];
  std::erase(positions_, gone);
  sorted_.resize(size());
  std::ranges::transform(positions_, sorted_.begin(), [&](Index at) { return columns_[at]; });
}

void PanelWindow::forget_gram() {
  sorted_.clear();
  positions_.clear();
}

void PanelWindow::widen() {
  // An odd number of cache lines keeps a column's entries out of one set of the cache.
  const Index stride = round_up(std::max(size(), stride_ + stride_ / 4), lanes) | lanes;
  kernels::AlignedVector<float> gram(curvatures_ * stride * stride);
  for (Index k = 0; k < curvatures_; ++k) {
    for (Index at = 0; at < sorted_.size(); ++at)
      std::copy_n(row(at, k), sorted_.size(), &gram[(k * stride + at) * stride]);
  }
  gram_ = std::move(gram);
  stride_ = stride;
  response_stride_ = curvatures_ > 1 ? stride * stride : 0;
}

void PanelWindow::complete(Regressors& regressors, Loss& loss) {
  curvatures_ = loss.curvatures();
  if (size() > stride_) widen();
  std::vector<double> products;
  for (Index at = sorted_.size(); at < size(); ++at) {
    const auto place = std::ranges::lower_bound(sorted_, columns_[at]) - sorted_.begin();
    sorted_.insert(sorted_.begin() + place, columns_[at]);
    positions_.insert(positions_.begin() + place, at);
    products.resize(at + 1);
    const Residual column =
        loss.is_quadratic() ? Residual{} : regressors.fitted(std::array{Effect{columns_[at], 1}});
    for (Index k = 0; k < curvatures_; ++k) {
      if (loss.is_quadratic()) {
        regressors.gram(columns_[at], sorted_, Precision::sampling, products);
      } else {
        regressors.score(loss.curved(column, k), sorted_, Precision::sampling, products);
        products[place] = std::max(products[place], 1e-9 * regressors.norms()[columns_[at]]);
      }
      float* gram = &gram_[k * response_stride_];
      for (Index index = 0; index <= at; ++index) {
        const Index other = positions_[index];
        gram[at * stride_ + other] = gram[other * stride_ + at] =
            static_cast<float>(products[index]);
      }
    }
  }
}

void Panel::add(std::span<const Index> groups) {
  const Index first = groups_.size();
  groups_.append_range(groups);
  list_columns();
  if (!is_windowed_ && columns_.size() > most_in_one_window_) {
    is_windowed_ = true;
    windows_.clear();
  }
  for (const Index group : std::span(groups_).subspan(windows_.empty() ? 0 : first)) place(group);
}

void Panel::place(Index group) {
  const std::span members = grouping_[group];
  const Index limit = is_windowed_ ? window_size_ : most_in_one_window_;
  if (windows_.empty() || windows_.back().size() + members.size() > limit ||
      is_split(grouping_[windows_.back().pieces().front().group].size())) {
    windows_.emplace_back();
  }
  for (Index first = 0; first < members.size(); first += limit) {
    if (first > 0) windows_.emplace_back();
    windows_.back().add(group, members.subspan(first, std::min(limit, members.size() - first)));
  }
}

void Panel::drop(const std::function<bool(Index)>& is_dropped_group) {
  for (PanelWindow& window : windows_) window.drop(is_dropped_group);
  std::erase_if(windows_, [](const PanelWindow& window) { return window.size() == 0; });
  std::erase_if(groups_, is_dropped_group);
  ranges_.clear();
  order_.clear();
  columns_.clear();
  list_columns();
}

void Panel::list_columns() {
  for (const Index group : std::span(groups_).subspan(ranges_.size())) {
    const std::span members = grouping_[group];
    ranges_.push_back({columns_.size(), columns_.size() + members.size()});
    columns_.append_range(members);
  }
  const auto listed = std::ssize(order_);
  order_.resize(columns_.size());
  const auto by_column = [this](Index first, Index second) {
    return columns_[first] < columns_[second];
  };
  std::iota(order_.begin() + listed, order_.end(), listed);
  std::sort(order_.begin() + listed, order_.end(), by_column);
  std::ranges::inplace_merge(order_, order_.begin() + listed, by_column);
}

void Panel::complete(Regressors& regressors, Loss& loss, bool is_outdated) {
  for (PanelWindow& window : windows_) {
    if (is_outdated) window.forget_gram();
    window.complete(regressors, loss);
  }
}

}  // namespace winnow
