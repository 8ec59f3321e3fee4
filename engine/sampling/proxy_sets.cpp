#include "engine/sampling/proxy_sets.hpp"

#include <numeric>
#include <ranges>

namespace winnow {

std::vector<Index> strongest_leads(std::vector<Effect> strengths, Index most) {
  std::ranges::stable_sort(strengths, std::greater{}, &Effect::value);
  auto leads = strengths | std::views::take(most) | std::views::transform(&Effect::marker) |
               std::ranges::to<std::vector>();
  std::ranges::sort(leads);
  return leads;
}

std::vector<Index> likely_leads(std::span<const double> inclusions, Index sweeps,
                                const Partition& regions) {
  constexpr double likely = 0.25;
  std::vector<Index> leads;
  for (Index region = 0; region < regions.size(); ++region) {
    const std::span own = inclusions.subspan(regions[region].first, regions[region].size());
    if (std::accumulate(own.begin(), own.end(), 0.0) <= likely * static_cast<double>(sweeps))
      continue;
    // The margin lets rounding decide no tie between identical markers.
    const double nearly_best = 0.999 * std::ranges::max(own);
    const auto lead = std::ranges::find_if(own, [=](double sum) { return sum >= nearly_best; });
    leads.push_back(regions[region].first + (lead - own.begin()));
  }
  return leads;
}

void ProxySets::learn(std::span<const Index> leads, Index near, DesignAlgebra& algebra) {
  // Earlier sets stay: a QTL that they have spread thinly no longer looks likely anywhere.
  std::vector<MarkerSet> found = find_proxies(algebra, leads);
  for (Index at = 0; at < leads.size(); ++at) {
    MarkerSet& set = found[at];
    const bool distant = set.front() + near < leads[at] || leads[at] + near < set.back();
    if (distant && !std::ranges::contains(sets_, set)) sets_.push_back(std::move(set));
  }
}

void ProxySets::save(Snapshot& snapshot) const {
  auto& sizes = snapshot["proxy_set_sizes"];
  auto& markers = snapshot["proxy_set_markers"];
  for (const MarkerSet& set : sets_) {
    sizes.push_back(static_cast<double>(set.size()));
    markers.append_range(set);
  }
}

void ProxySets::load(const Snapshot& snapshot) {
  sets_.clear();
  const double* next = snapshot.at("proxy_set_markers").data();
  for (const double size : snapshot.at("proxy_set_sizes")) {
    sets_.emplace_back(next, next + static_cast<Index>(size));
    next += sets_.back().size();
  }
}

}  // namespace winnow
