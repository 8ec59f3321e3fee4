#include "engine/groups/linked_swaps.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// Larger groups differ by too much for one to stand in for the other.
constexpr Index most_columns = 200;

constexpr Index most_leads = 100;

double log_of(Index count) { return std::log(static_cast<double>(count)); }

bool is_empty(std::span<const double> scales) { return std::ranges::max(scales) == 0; }

}  // namespace

Index LinkedSwaps::unit_of(Index marker) const {
  const Index column = layout_.column_of(marker);
  return rule_.selects_markers() ? column : layout_.group_of(column);
}

bool LinkedSwaps::has_effects(Index marker) const {
  const Index column = layout_.column_of(marker);
  return state_.is_active[layout_.group_of(column)] != 0 && state_.scales[column] > 0;
}

void LinkedSwaps::find_distant_proxies(DesignAlgebra& algebra) {
  std::vector<Effect> strengths;
  for (const Index column : state_.active_columns) {
    const std::span row = state_.row(column);
    strengths.push_back({layout_.marker(column), kernels::dot(row, row.data())});
  }
  proxies_.learn(strongest_leads(std::move(strengths), most_leads), MarkerLinks::reach, algebra);
}

void LinkedSwaps::swap_afar(Index sweep, RandomPool& random) {
  bool has_moved = false;
  for (const MarkerSet& proxies : proxies_.sets(sweep)) has_moved |= swap_within(proxies, random);
  if (has_moved) state_.take_stock();
}

bool LinkedSwaps::swap_within(const MarkerSet& proxies, RandomPool& random) {
  const auto those = [&](auto is_wanted) {
    return proxies | std::views::filter(is_wanted) | std::ranges::to<MarkerSet>();
  };
  const auto far_from = [&](Index marker) {
    return those([=](Index other) {
      return std::max(marker, other) - std::min(marker, other) > MarkerLinks::reach;
    });
  };
  const MarkerSet holders = those([this](Index marker) { return has_effects(marker); });
  if (holders.empty()) return false;
  const Index from = holders[random.rng().below(holders.size())];
  const MarkerSet partners = far_from(from);
  if (partners.empty()) return false;
  const Index to = partners[random.rng().below(partners.size())];
  const double of_partners = log_of(partners.size()) - log_of(far_from(to).size());
  const auto moving_with = [&](Index marker) -> Index {
    return std::ranges::count(proxies, unit_of(marker),
                              [this](Index other) { return unit_of(other); });
  };
  const Index later_holders = holders.size() - moving_with(from) + moving_with(to);
  return swap(unit_of(from), unit_of(to),
              of_partners + log_of(holders.size()) - log_of(later_holders), random);
}

void LinkedSwaps::swap_nearby(DesignAlgebra& algebra, RandomPool& random) {
  const bool by_markers = rule_.selects_markers();
  std::vector<Index>& active = by_markers ? state_.active_columns : state_.active_groups;
  const Index attempts = swaps_to_try(active.size(), random.uniform());
  bool has_moved = false;
  for (Index attempt = 0; attempt < attempts; ++attempt) {
    Index& unit = active[random.rng().below(active.size())];
    const Index from =
        by_markers ? unit : layout_[unit].first + random.rng().below(layout_[unit].size());
    const auto proposal = links_.propose(layout_.marker(from), random.uniform(), algebra);
    if (!proposal) continue;
    const auto [partner, log_ratio] = *proposal;
    const Index to = unit_of(partner);
    const double log_sizes =
        by_markers ? 0 : log_of(layout_[unit].size()) - log_of(layout_[to].size());
    if (!swap(unit, to, log_ratio + log_sizes, random)) continue;
    unit = to;
    has_moved = true;
  }
  if (has_moved) state_.take_stock();
}

bool LinkedSwaps::swap_groups(Index from, Index to, double log_ratio, RandomPool& random) {
  const MarkerRange left = layout_[from];
  const MarkerRange entered = layout_[to];
  if (state_.is_active[to] != 0 || left.size() + entered.size() > most_columns) return false;
  rule_.propose(to, state_.scales_of(to), random);
  columns_.clear();
  for (const MarkerRange range : {left, entered}) {
    for (Index column = range.first; column < range.last; ++column) columns_.push_back(column);
  }
  std::ranges::sort(columns_, {}, [this](Index column) { return layout_.marker(column); });
  present_.clear();
  proposed_.clear();
  for (const Index column : columns_) {
    const bool is_left = column >= left.first && column < left.last;
    present_.push_back(is_left ? state_.scales[column] : 0);
    proposed_.push_back(is_left ? 0 : state_.scales[column]);
  }
  if (!decide(log_ratio + std::log(odds_.of(to) / odds_.of(from)), random)) return false;
  std::swap(state_.is_active[from], state_.is_active[to]);
  return true;
}

/// A group that is left empty becomes inactive, so an active one that is empty cannot be entered.
bool LinkedSwaps::swap_markers(Index from, Index to, double log_ratio, RandomPool& random) {
  const Index left = layout_.group_of(from);
  const Index entered = layout_.group_of(to);
  if (state_.is_active[entered] == 0) {
    std::ranges::fill(state_.scales_of(entered), 0);
  } else if (state_.scales[to] > 0 || is_empty(state_.scales_of(entered))) {
    return false;
  }
  const auto log_prior = [&] {
    double sum = 0;
    for (const Index group : {left, entered}) {
      if (!is_empty(state_.scales_of(group)))
        sum += std::log(odds_.of(group)) + rule_.log_prior(group, state_.scales_of(group));
    }
    return left == entered ? 0 : sum;
  };
  columns_ = {from, to};
  if (layout_.marker(from) > layout_.marker(to)) columns_ = {to, from};
  present_ = {state_.scales[columns_[0]], state_.scales[columns_[1]]};
  proposed_ = {present_[1], present_[0]};
  log_ratio -= log_prior();
  std::swap(state_.scales[from], state_.scales[to]);
  if (!decide(log_ratio + log_prior(), random)) {
    std::swap(state_.scales[from], state_.scales[to]);
    return false;
  }
  state_.is_active[left] = is_empty(state_.scales_of(left)) ? 0 : 1;
  state_.is_active[entered] = 1;
  return true;
}

bool LinkedSwaps::decide(double log_ratio, RandomPool& random) {
  const Index width = state_.responses;
  scores_.resize(columns_.size() * width);
  const Curvature curvature = likelihood_.inspect(columns_, scores_);
  rows_.clear();
  for (const Index column : columns_)
    std::ranges::copy(state_.row(column), std::back_inserter(rows_));
  conditional_.open(columns_.size(), scores_.data(), columns_.size());
  conditional_.take_out(rows_.data(), curvature);
  log_ratio -= conditional_.log_bayes_factor(present_, curvature);
  if (log_ratio + conditional_.log_bayes_factor(proposed_, curvature) < -random.exponential())
    return false;
  conditional_.draw(random);
  for (Index at = 0; at < rows_.size(); ++at) {
    rows_[at] =
        (state_.effects[columns_[at / width] * width + at % width] = conditional_.effects()[at]) -
        rows_[at];
  }
  likelihood_.shift(columns_, rows_);
  return true;
}

}  // namespace winnow
