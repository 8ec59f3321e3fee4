#include "engine/groups/group_layout.hpp"

#include <armadillo>

#include "engine/data/design_algebra.hpp"
#include "engine/error.hpp"
#include "engine/indices.hpp"

namespace winnow {

GroupLayout::GroupLayout(const Design& design, const Options& options)
    : design_(design),
      group_of_(options.group_of),
      markers_(design.usable_in({0, design.shard().markers()})),
      is_panel_(options.may_be_a_panel &&
                markers_.size() <= std::clamp<Index>(design.rows().size(), 256, 1024)) {
  sort_into_groups(options.group_of, 3000 / options.studies);
  regions_ = options.regions == nullptr ? Partition::regular(groups(), 1)
                                        : options.regions->restricted(markers_);
  form_windows(options);
  compute_grams(options.with_eigenvectors);
}

void GroupLayout::prefetch(Index group, std::span<const double> scales) const {
  const double* matrix = eigenvectors_.empty() ? gram(group) : eigenvectors(group);
  for (Index member = 0; member < std::min<Index>(scales.size(), 16); ++member) {
    const double* row = matrix + (scales[member] > 0 ? member * scales.size() : 0);
    __builtin_prefetch(row);
    __builtin_prefetch(row + member);
  }
}

void GroupLayout::sort_into_groups(std::span<const Index> group_of, Index largest_group) {
  const auto label_of = [=](Index marker) { return group_of.empty() ? marker : group_of[marker]; };
  std::ranges::stable_sort(markers_, {}, label_of);
  columns_.resize(design_.shard().markers());
  for (Index column = 0; column < columns(); ++column) columns_[markers_[column]] = column;
  std::vector<Index> starts;
  for (Index column = 0; column < markers_.size(); ++column) {
    if (column > 0 && label_of(markers_[column]) == labels_.back()) continue;
    starts.push_back(column);
    labels_.push_back(label_of(markers_[column]));
  }
  starts.push_back(markers_.size());
  groups_ = Partition(std::move(starts));

  constexpr Index most_entries = 100'000'000;
  gram_starts_ = {0};
  for (Index group = 0; group < groups(); ++group) {
    const Index size = groups_[group].size();
    gram_starts_.push_back(gram_starts_.back() + size * size);
    if (size <= largest_group && gram_starts_.back() <= most_entries) continue;
    throw InputError(
        "--groups: with one of {} markers, the groups are too large to sample: each may have at "
        "most {}, and their squared "
        "sizes may sum to {}; divide them, or choose fewer markers with --extract",
        size, largest_group, most_entries);
  }
}

void GroupLayout::form_windows(const Options& options) {
  if (is_panel_) {
    windows_ = Partition({0, groups()});
  } else if (options.regions != nullptr) {
    const Index longest = std::clamp<Index>(options.has_long_windows ? columns() / 64 : 0,
                                            longest_window_of_singles, 8192);
    windows_ = regions_.joined(longest / 2).divided(longest);
  } else {
    // A change costs a window's length, and a window a pass over the individuals.
    const Index longest = std::clamp<Index>(design_.rows().size() / 8, 32, 512);
    std::vector<Index> starts{0};
    for (Index group = 0; group < groups(); ++group) {
      if (group + 1 == groups() || groups_[group + 1].last - groups_[starts.back()].first > longest)
        starts.push_back(group + 1);
    }
    windows_ = Partition(std::move(starts));
  }
  in_map_order_ = indices_below(columns());
  for (Index window = 0; window < windows_.size(); ++window) {
    std::ranges::sort(
        std::span(in_map_order_).subspan(columns_of(window).first, columns_of(window).size()), {},
        [this](Index column) { return markers_[column]; });
  }
}

void GroupLayout::compute_grams(bool with_eigenvectors) {
  DesignAlgebra algebra(design_, 1);
  grams_.resize(gram_starts_.back());
  eigenvectors_.resize(with_eigenvectors ? grams_.size() : 0);
  eigenvalues_.resize(with_eigenvectors ? columns() : 0);
  for (Index group = 0; group < groups(); ++group) {
    const std::span members =
        std::span(markers_).subspan(groups_[group].first, groups_[group].size());
    const Index size = members.size();
    double* gram = &grams_[gram_starts_[group]];
    *gram = design_.norms()[members[0]];
    if (size > 1) algebra.gram(members, {gram, size * size});
    if (!with_eigenvectors) continue;
    arma::vec values;
    arma::mat vectors;
    arma::eig_sym(values, vectors, arma::symmatu(arma::mat(gram, size, size)));
    std::ranges::copy(vectors, &eigenvectors_[gram_starts_[group]]);
    std::ranges::copy(values.clamp(0, INFINITY), &eigenvalues_[groups_[group].first]);
  }
}

}  // namespace winnow
