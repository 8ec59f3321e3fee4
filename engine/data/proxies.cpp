#include "engine/data/proxies.hpp"

#include <cmath>

namespace winnow {
namespace {

constexpr Index passes = 8;
constexpr double least_r2 = 0.5;
constexpr Index near = 32;  ///< markers; so close, one of the grids has both in a neighbourhood
constexpr Index largest_set = 256;
constexpr Index batch = 4096;

/// Markers that may be a proxy of one of a group: those that score high against the group's sum.
std::vector<Index> screen(DesignAlgebra& algebra, std::span<const Index> group) {
  const Design& design = algebra.design();
  std::vector<Effect> directions;
  for (const Index lead : group) directions.push_back({lead, 1 / std::sqrt(design.norms()[lead])});
  Residual sum{design.rows().spread(std::vector<double>(design.rows().size())),
               std::vector<double>(design.covariates().size())};
  algebra.subtract(directions, sum);

  std::vector<Index> candidates;
  std::vector<double> scores;
  for (Index first = 0; first < design.norms().size(); first += batch) {
    const auto markers = design.usable_in({first, std::min(first + batch, design.norms().size())});
    scores.resize(markers.size());
    algebra.subtract_and_score({}, sum, markers, scores);
    for (Index at = 0; at < markers.size(); ++at) {
      // Half the final threshold, as the group's other members blur the score.
      if (scores[at] * scores[at] > least_r2 / 2 * design.norms()[markers[at]]) {
        candidates.push_back(markers[at]);
      }
    }
  }
  return candidates;
}

MarkerSet best_proxies(DesignAlgebra& algebra, Index lead, std::span<const Index> candidates) {
  const std::span norms = algebra.design().norms();
  std::vector<double> products(candidates.size());
  algebra.gram({&lead, 1}, candidates, products);
  std::vector<std::pair<double, Index>> ranked;
  for (Index at = 0; at < candidates.size(); ++at) {
    const double r2 = products[at] * products[at] / (norms[lead] * norms[candidates[at]]);
    // Rounded, so that the last bits decide no tie between identical markers.
    if (r2 > least_r2 && candidates[at] != lead)
      ranked.emplace_back(-std::round(1e6 * r2), candidates[at]);
  }
  std::ranges::sort(ranked);
  MarkerSet set{lead};
  for (Index at = 0; at < std::min(ranked.size(), largest_set - 1); ++at)
    set.push_back(ranked[at].second);
  std::ranges::sort(set);
  return set;
}

}  // namespace

std::vector<MarkerSet> find_distant_proxies(DesignAlgebra& algebra, std::span<const Index> leads) {
  std::vector<MarkerSet> sets;
  for (Index pass = 0; pass < std::min(passes, leads.size()); ++pass) {
    std::vector<Index> group;  // neighbours could cancel, so they go to different groups
    for (Index at = pass; at < leads.size(); at += passes) group.push_back(leads[at]);
    const std::vector<Index> candidates = screen(algebra, group);
    for (const Index lead : group) {
      MarkerSet set = best_proxies(algebra, lead, candidates);
      if (set.front() + near < lead || lead + near < set.back()) sets.push_back(std::move(set));
    }
  }
  return sets;
}

}  // namespace winnow
