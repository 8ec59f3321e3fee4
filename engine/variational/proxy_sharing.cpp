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
  double statistic;
};

std::vector<Place> places_of(DesignAlgebra& algebra, const Effect& lead, const MarkerSet& proxies,
                             std::span<const double> scores, const SlabWeights& weights) {
  std::vector<double> products(proxies.size());
  algebra.gram({&lead.marker, 1}, proxies, products);
  std::vector<Place> places;
  for (const Index marker : proxies) {
    const double fit = scores[marker] + products[places.size()] * lead.value;
    const double gain = weights.gain(algebra.design().norms()[marker]);
    places.push_back({marker, weights.offset(gain) + fit * fit * gain * weights.half_precision,
                      fit * gain, weights.statistic(fit, algebra.design().norms()[marker])});
  }
  const double top = std::ranges::max(places, {}, &Place::chance).chance;
  double total = 0;
  for (Place& place : places) total += place.chance = std::exp(place.chance - top);
  for (Place& place : places) place.chance /= total;
  return places;
}

/// Of either of two independent events.
double either(double first, double second) { return std::min(1.0, first + second * (1 - first)); }

/// Regions or groups. A lead's places exclude each other, and leads are independent.
class SetPips {
 public:
  SetPips(std::vector<double>& pips, std::function<Index(Index)> set_of)
      : pips_(pips), set_of_(std::move(set_of)) {}

  void add(Index marker, double probability) {
    pips_[set_of_(marker)] = either(pips_[set_of_(marker)], probability);
  }

  void add(std::span<const Place> places, double probability) {
    std::map<Index, double> shares;
    for (const Place& place : places) shares[set_of_(place.marker)] += probability * place.chance;
    for (const auto& [set, share] : shares) pips_[set] = either(pips_[set], share);
  }

 private:
  std::vector<double>& pips_;
  std::function<Index(Index)> set_of_;
};

std::vector<SetPips> sets_of(Analysis& analysis, Snapshot& findings) {
  const Partition& regions = analysis.regions();
  std::vector<Index> region_of;
  for (Index region = 0; region < regions.size(); ++region)
    region_of.resize(regions[region].last, region);
  std::vector<SetPips> sets;
  sets.emplace_back(findings["region_pips"] = std::vector<double>(regions.size()),
                    [of = std::move(region_of)](Index marker) { return of[marker]; });
  if (analysis.group_of().empty()) return sets;
  sets.emplace_back(findings["group_pips"] = std::vector<double>(analysis.groups()),
                    [of = analysis.group_of()](Index marker) { return of[marker]; });
  return sets;
}

}  // namespace

void share_among_proxies(DesignAlgebra& algebra, Residual& residual, const SlabWeights& weights,
                         Analysis& analysis, Snapshot& findings) {
  const std::span effects(findings.at("effects"));
  const std::span inclusions(findings.at("inclusions"));
  const std::span norms = algebra.design().norms();
  const std::vector<double> scores = algebra.score_all(residual);
  std::vector<double>& statistics = findings["statistics"] = std::vector<double>(scores.size());
  std::vector<SetPips> sets = sets_of(analysis, findings);

  std::vector<Index> leads;
  std::vector<std::pair<double, double>> taken;  // each lead's effect and probability
  for (Index marker = 0; marker < scores.size(); ++marker) {
    statistics[marker] =
        weights.statistic(scores[marker] + norms[marker] * effects[marker], norms[marker]);
    if (inclusions[marker] > likely) {
      leads.push_back(marker);
      taken.emplace_back(std::exchange(effects[marker], 0), std::exchange(inclusions[marker], 0));
    }
    for (SetPips& set : sets) set.add(marker, inclusions[marker]);
  }

  const std::vector<MarkerSet> proxies = find_proxies(algebra, leads);
  for (Index at = 0; at < leads.size(); ++at) {
    const auto [effect, probability] = taken[at];
    const std::vector<Place> places =
        places_of(algebra, {leads[at], effect}, proxies[at], scores, weights);
    for (const Place& place : places) {
      const double share = probability * place.chance;
      effects[place.marker] += share * place.effect;
      inclusions[place.marker] = either(inclusions[place.marker], share);
      statistics[place.marker] = std::max(statistics[place.marker], place.statistic);
    }
    for (SetPips& set : sets) set.add(places, probability);
  }
}

}  // namespace winnow
