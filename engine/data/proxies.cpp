#include "engine/data/proxies.hpp"

#include <cmath>

namespace winnow {
namespace {

constexpr Index passes = 8;
constexpr double least_r2 = 0.5;
constexpr Index largest_set = 256;

/// Markers that may be a proxy of one of a group: those that score high against the group's sum.
std::vector<Index> screen(DesignAlgebra& algebra, std::span<const Index> group) {
  const Design& design = algebra.design();
  std::vector<Effect> directions;
  for (const Index lead : group) directions.push_back({lead, 1 / std::sqrt(design.norms()[lead])});
  Residual sum = design.zero_residual();
  algebra.subtract(directions, sum);

  const std::vector<double> scores = algebra.score_all(sum);
  std::vector<Index> candidates;
  for (Index marker = 0; marker < scores.size(); ++marker) {
    // Half the final threshold, as the group's other members blur the score.
    if (scores[marker] * scores[marker] > least_r2 / 2 * design.norms()[marker]) {
      candidates.push_back(marker);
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

std::vector<MarkerSet> find_proxies(DesignAlgebra& algebra, std::span<const Index> leads) {
  std::vector<MarkerSet> sets(leads.size());
  for (Index pass = 0; pass < std::min(passes, leads.size()); ++pass) {
    std::vector<Index> group;  // neighbours could cancel, so they go to different groups
    for (Index at = pass; at < leads.size(); at += passes) group.push_back(leads[at]);
    const std::vector<Index> candidates = screen(algebra, group);
    for (Index at = pass; at < leads.size(); at += passes) {
      sets[at] = best_proxies(algebra, leads[at], candidates);
    }
  }
  return sets;
}

}  // namespace winnow
