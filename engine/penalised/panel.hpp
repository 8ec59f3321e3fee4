#pragma once

#include <algorithm>
#include <functional>

#include "engine/penalised/grouping.hpp"
#include "engine/penalised/loss.hpp"

namespace winnow {

/// Some columns of a Panel, with their whole Gram matrix under each of the loss's curvatures.
class PanelWindow {
 public:
  static constexpr Index lanes = 16;

  /// A group, or as much of it as lies here.
  struct Piece {
    Index group;
    Index size;
  };

  /// It is for the groups whose first column is `start` or later.
  explicit PanelWindow(Index start) : start_(start) {}

  Index start() const { return start_; }
  std::span<const Piece> pieces() const { return pieces_; }
  Index size() const { return columns_.size(); }
  std::span<const Index> columns() const { return columns_; }
  /// The same in ascending order, and the position of each.
  std::span<const Index> sorted() const { return sorted_; }
  std::span<const Index> positions() const { return positions_; }
  /// Goes on to a multiple of `lanes`.
  const float* row(Index position, Index response) const {
    return &gram_[response * response_stride_ + position * stride_];
  }
  /// The largest diagonal entry, under which a step is safe for every response.
  double norm(Index position) const {
    float largest = row(position, 0)[position];
    for (Index k = 1; k < curvatures_; ++k) largest = std::max(largest, row(position, k)[position]);
    return largest;
  }

  Index stride() const { return stride_; }

  void add(Index group, std::span<const Index> columns);
  void drop(const std::function<bool(Index)>& is_dropped_group);
  /// Gives away the groups whose first column is `start` or later.
  PanelWindow cut_at(Index start, const Grouping& grouping);
  void forget_gram();
  /// Computes the rows that are new. Collective over the team.
  void complete(Regressors& regressors, Loss& loss);

 private:
  void widen();

  Index start_;
  std::vector<Piece> pieces_;
  std::vector<Index> columns_;
  std::vector<Index> sorted_;  ///< only those whose rows are known
  std::vector<Index> positions_;
  Index stride_ = 0;
  Index curvatures_ = 1;
  Index response_stride_ = 0;  ///< none if all share one
  kernels::AlignedVector<float> gram_;
};

/// The groups that a solver works on. While they are few they form one window, and sweeps never
/// touch individuals; beyond, they form short windows along the map, so that linked markers are
/// solved together, and a wide group fills several.
class Panel {
 public:
  /// Keeps a reference to the grouping.
  Panel(const Grouping& grouping, Index most_in_one_window, Index window_size)
      : grouping_(grouping), most_in_one_window_(most_in_one_window), window_size_(window_size) {}

  std::span<const PanelWindow> windows() const { return windows_; }
  std::span<const Index> groups() const { return groups_; }
  /// Each group's positions among the columns.
  std::span<const MarkerRange> ranges() const { return ranges_; }
  /// Group after group, and window after window.
  std::span<const Index> columns() const { return columns_; }
  /// The positions of the columns in ascending order.
  std::span<const Index> order() const { return order_; }
  bool is_split(Index group_size) const { return is_windowed_ && group_size > window_size_; }

  void add(std::span<const Index> groups);
  void drop(const std::function<bool(Index)>& is_dropped_group);
  /// Brings the Gram matrices up to date; from scratch, if the loss has a new curvature.
  void complete(Regressors& regressors, Loss& loss, bool is_outdated);

 private:
  void place(Index group);
  /// Where to cut a full window, before the next one's start at `end`; 0 if the entrant had better
  /// start a new one.
  Index middle_of(const PanelWindow& window, Index entrant, Index end) const;
  void list_columns();

  const Grouping& grouping_;
  Index most_in_one_window_;
  Index window_size_;
  bool is_windowed_ = false;
  std::vector<PanelWindow> windows_;
  std::vector<Index> groups_;
  std::vector<MarkerRange> ranges_;
  std::vector<Index> order_;
  std::vector<Index> columns_;
};

}  // namespace winnow
