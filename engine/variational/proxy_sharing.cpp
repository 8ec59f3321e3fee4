#include "engine/variational/proxy_sharing.hpp"

#include <map>
#include <utility>

#include "engine/data/proxies.hpp"

namespace winnow {
namespace {

constexpr double likely = 0.05;

/// Where a marker could be instead.
struct Place {
  Index marker;
  double chance;
  double effect;
};

std::vector<Place> places_of(DesignAlgebra& algebra, const Effect& lead, const MarkerSet& proxies,
                             std::span<const double> scores, const SlabWeights& weights) {
  std::vector<double> products(proxies.size());
  algebra.gram({&lead.marker, 1}, proxies, products);
  std::vector<Place> places;
  for (const Index marker : proxies) {
    const double fit = scores[marker] + products[places.size()] * lead.value;
    const double gain = weights.gain(algebra.design().norms()[marker]);
    places.push_back(
        {marker, weights.offset(gain) + fit * fit * gain * weights.half_precision, fit * gain});
  }
  const double top = std::ranges::max(places, {}, &Place::chance).chance;
  double total = 0;
  for (Place& place : places) total += place.chance = std::exp(place.chance - top);
  for (Place& place : places) place.chance /= total;
  return places;
}

/// Of either of two independent events.
double either(double first, double second) { return std::min(1.0, first + second * (1 - first)); }

}  // namespace

std::vector<double> share_among_proxies(DesignAlgebra& algebra, Residual& residual,
                                        const SlabWeights& weights, const Partition& regions,
                                        std::span<double> effects, std::span<double> inclusions) {
  std::vector<Index> leads;
  std::vector<std::pair<double, double>> taken;  // each lead's effect and probability
  std::vector<double> region_pips(regions.size());
  for (Index region = 0; region < regions.size(); ++region) {
    for (Index marker = regions[region].first; marker < regions[region].last; ++marker) {
      if (inclusions[marker] > likely) {
        leads.push_back(marker);
        taken.emplace_back(std::exchange(effects[marker], 0), std::exchange(inclusions[marker], 0));
      }
      region_pips[region] = either(region_pips[region], inclusions[marker]);
    }
  }
  const std::vector<MarkerSet> proxies = find_proxies(algebra, leads);
  const std::vector<double> scores = algebra.score_all(residual);
  for (Index at = 0; at < leads.size(); ++at) {
    const auto [effect, probability] = taken[at];
    std::map<Index, double> by_region;
    for (const Place& place :
         places_of(algebra, {leads[at], effect}, proxies[at], scores, weights)) {
      const double share = probability * place.chance;
      effects[place.marker] += share * place.effect;
      inclusions[place.marker] = either(inclusions[place.marker], share);
      by_region[regions.part_of(place.marker)] += share;
    }
    for (const auto& [region, share] : by_region)
      region_pips[region] = either(region_pips[region], share);
  }
  return region_pips;
}

}  // namespace winnow
