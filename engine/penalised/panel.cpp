#include "engine/penalised/panel.hpp"

#include <algorithm>
#include <ranges>

#include "engine/data/among.hpp"
#include "engine/indices.hpp"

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
  const std::span known(kept.begin(), std::ranges::lower_bound(kept, sorted_.size()));
  for (Index at = 0; at < known.size(); ++at) {
    for (Index k = 0; k < curvatures_; ++k) {
      std::ranges::transform(known, &gram_[k * response_stride_ + at * stride_],
                             [from = row(known[at], k)](Index other) { return from[other]; });
    }
  }
  columns_ = among(columns_, kept);
  for (Index& position : positions_) position = new_position[position];
  std::erase(positions_, gone);
  sorted_ = among(columns_, positions_);
}

PanelWindow PanelWindow::cut_at(Index start, const Grouping& grouping) {
  PanelWindow later = *this;
  later.start_ = start;
  later.drop([&](Index group) { return grouping[group][0] < start; });
  drop([&](Index group) { return grouping[group][0] >= start; });
  return later;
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
  std::vector<Index> entrants(std::from_range, groups);
  Index size = columns_.size();
  for (const Index group : groups) size += grouping_[group].size();
  if (!is_windowed_ && size > most_in_one_window_) {
    is_windowed_ = true;
    windows_.clear();
    entrants.append_range(groups_);
  }
  std::ranges::sort(entrants, {}, [this](Index group) { return grouping_[group][0]; });
  for (const Index group : entrants) {
    if (is_windowed_) {
      place(group);
    } else {
      (windows_.empty() ? windows_.emplace_back(0) : windows_[0]).add(group, grouping_[group]);
    }
  }
  list_columns();
}

void Panel::place(Index group) {
  const std::span members = grouping_[group];
  auto next = std::ranges::upper_bound(windows_, members[0], {}, &PanelWindow::start);
  if (next != windows_.begin() && !is_split(members.size())) {
    PanelWindow& window = next[-1];
    const bool is_shared = !is_split(grouping_[window.pieces()[0].group].size());
    if (is_shared && window.size() + members.size() <= window_size_)
      return window.add(group, members);
    const Index end = next == windows_.end() ? ~Index{0} : next->start();
    if (const Index middle = middle_of(window, members[0], end); middle > window.start()) {
      windows_.insert(next, window.cut_at(middle, grouping_));
      return place(group);
    }
  }
  for (const auto piece : members | std::views::chunk(window_size_)) {
    next = windows_.emplace(next, members[0]);
    next++->add(group, piece);
  }
}

Index Panel::middle_of(const PanelWindow& window, Index entrant, Index end) const {
  std::vector<Index> starts;
  for (const auto& piece : window.pieces()) starts.push_back(grouping_[piece.group][0]);
  std::erase_if(starts, [=](Index start) { return start >= end; });
  std::ranges::sort(starts);
  return starts.size() > 1 && entrant < starts.back() ? starts[starts.size() / 2] : 0;
}

void Panel::drop(const std::function<bool(Index)>& is_dropped_group) {
  for (PanelWindow& window : windows_) window.drop(is_dropped_group);
  std::erase_if(windows_, [](const PanelWindow& window) { return window.size() == 0; });
  list_columns();
}

void Panel::list_columns() {
  groups_.clear();
  ranges_.clear();
  columns_.clear();
  for (const PanelWindow& window : windows_) {
    for (const auto& [group, size] : window.pieces()) {
      if (!groups_.empty() && groups_.back() == group) continue;
      groups_.push_back(group);
      ranges_.push_back({columns_.size(), columns_.size() + grouping_[group].size()});
      columns_.append_range(grouping_[group]);
    }
  }
  order_ = indices_below(columns_.size());
  std::ranges::sort(order_, {}, [this](Index at) { return columns_[at]; });
}

void Panel::complete(Regressors& regressors, Loss& loss, bool is_outdated) {
  for (PanelWindow& window : windows_) {
    if (is_outdated) window.forget_gram();
    window.complete(regressors, loss);
  }
}

}  // namespace winnow
