#include "engine/sampling/marker_links.hpp"

#include <algorithm>
#include <cmath>

namespace winnow {

MarkerLinks::Links MarkerLinks::links_of(Index marker, DesignAlgebra& algebra) {
  constexpr double least_linkage = 0.4;
  const std::span norms = algebra.design().norms();
  links_.resize(norms.size());
  Links& links = links_[marker];
  if (links.total > 0) return links;
  const std::vector<Index> near = algebra.design().usable_in(
      {marker - std::min(marker, reach), std::min(marker + reach + 1, norms.size())});
  std::vector<double> products(near.size());
  algebra.gram(std::array{marker}, near, products);
  links.first = weights_.size();
  for (Index at = 0; at < near.size(); ++at) {
    const double linkage = products[at] * products[at] / (norms[near[at]] * norms[marker]);
    if (linkage < least_linkage ||
        (group_of_.empty() ? near[at] == marker : group_of_[near[at]] == group_of_[marker]))
      continue;
    links.total += weights_.emplace_back(near[at], std::pow(linkage, 4)).second;
  }
  links.last = weights_.size();
  links.total = std::max(links.total, 1.0);
  return links;
}

std::optional<MarkerLinks::Proposal> MarkerLinks::propose(Index marker, double uniform,
                                                          DesignAlgebra& algebra) {
  const Links links = links_of(marker, algebra);
  double left = links.total * uniform;
  for (Index at = links.first; at < links.last; ++at) {
    const auto [partner, weight] = weights_[at];
    left -= weight;
    if (left < 0)
      return Proposal{partner, std::log(links.total / links_of(partner, algebra).total)};
  }
  return {};
}

}  // namespace winnow
