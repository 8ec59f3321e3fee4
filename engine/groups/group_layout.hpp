#pragma once

#include "engine/data/design.hpp"
#include "engine/data/partition.hpp"

namespace winnow {

/// A Design's usable markers as columns, numbered group after group; and whole groups in windows.
/// All chains of a fit share it.
class GroupLayout {
 public:
  struct Options {
    std::span<const Index> group_of{};   ///< if empty, each marker is a group
    const Partition* regions = nullptr;  ///< that windows of single markers should follow
    bool with_eigenvectors = false;
    bool may_be_a_panel = true;
    /// Where products are with a few visited markers alone, who must be worth a window's set-up.
    bool has_long_windows = false;
    Index studies = 1;  ///< whose effects are factorised together
  };

  static constexpr Index longest_window_of_singles = 320;  ///< but for a panel or long ones

  /// Collective over the team. Throws an InputError if the groups are too large.
  GroupLayout(const Design& design, const Options& options);

  const Design& design() const { return design_; }
  Index columns() const { return markers_.size(); }
  Index groups() const { return groups_.size(); }
  MarkerRange operator[](Index group) const { return groups_[group]; }
  Index marker(Index column) const { return markers_[column]; }
  Index group_of(Index column) const { return groups_.part_of(column); }
  Index column_of(Index marker) const { return columns_[marker]; }
  std::span<const Index> labels_of_markers() const { return group_of_; }
  /// The group's number in `group_of`.
  Index label(Index group) const { return labels_[group]; }

  /// Runs of groups that may take over each other's QTL: regions, or else each group alone.
  const Partition& regions() const { return regions_; }
  /// Of the groups.
  const Partition& windows() const { return windows_; }
  MarkerRange columns_of(Index window) const {
    return {groups_[windows_[window].first].first, groups_[windows_[window].last - 1].last};
  }
  /// A window's columns in the order of their markers, which is how a DesignAlgebra takes them.
  std::span<const Index> in_map_order(Index window) const {
    return std::span(in_map_order_).subspan(columns_of(window).first, columns_of(window).size());
  }
  /// Then the one window is small enough for its whole X'X to be held.
  bool is_panel() const { return is_panel_; }

  /// X'X within a group.
  const double* gram(Index group) const { return &grams_[gram_starts_[group]]; }
  /// Its eigenvectors, by rows; null if they were not asked for.
  const double* eigenvectors(Index group) const {
    return eigenvectors_.empty() ? nullptr : &eigenvectors_[gram_starts_[group]];
  }
  const double* eigenvalues(Index group) const {
    return eigenvalues_.empty() ? nullptr : &eigenvalues_[groups_[group].first];
  }

  /// What the members with a scale will need: scoring has pushed it out of the cache.
  void prefetch(Index group, std::span<const double> scales) const;

 private:
  void sort_into_groups(std::span<const Index> group_of, Index largest_group);
  void form_windows(const Options& options);
  void compute_grams(bool with_eigenvectors);

  const Design& design_;
  std::span<const Index> group_of_;
  std::vector<Index> markers_;
  bool is_panel_;
  Partition groups_{{0}};
  std::vector<Index> labels_;
  Partition regions_{{0}};
  Partition windows_{{0}};
  std::vector<Index> in_map_order_;
  std::vector<Index> columns_;
  std::vector<Index> gram_starts_;
  std::vector<double> grams_;
  std::vector<double> eigenvectors_;
  std::vector<double> eigenvalues_;
};

}  // namespace winnow
