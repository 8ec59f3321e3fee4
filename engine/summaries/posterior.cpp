#include "engine/summaries/posterior.hpp"

namespace winnow {
namespace {

BayesFactor bayes_factor(double pip, double prior_odds, Index draws) {
  const double cap = 1 - 0.5 / static_cast<double>(draws);
  const double capped = std::min(pip, cap);
  return {capped / (1 - capped) / prior_odds, pip > cap};
}

}  // namespace

std::string_view Parameter::array_name(Role role) {
  constexpr std::array names{"",
                             "",
                             "covariate_effect",
                             "random_variance",
                             "residual_correlation",
                             "genetic_correlation",
                             "effect_correlation"};
  return names[static_cast<Index>(role)];
}

std::string Parameter::label() const {
  if (role > Role::random) return std::string(array_name(role)) + '[' + name + ']';
  return role == Role::random ? name + "_variance" : name;
}

const Parameter* Posterior::find(std::string_view name, Parameter::Role role) const {
  const auto found = std::ranges::find_if(
      parameters, [&](const Parameter& one) { return one.name == name && one.role == role; });
  return found == parameters.end() ? nullptr : &*found;
}

Index Posterior::lead_marker(Index region) const {
  const MarkerRange range = regions.markers[region];
  Index lead = range.first;
  for (Index marker = range.first; marker < range.last; ++marker) {
    if (markers.pip[marker] > markers.pip[lead] || std::isnan(markers.pip[lead])) {
      lead = marker;
    }
  }
  return lead;
}

BayesFactor Posterior::marker_bayes_factor(Index marker) const {
  return bayes_factor(markers.pip[marker], marker_prior.odds_of_any(1), chains * kept_sweeps);
}

double Posterior::region_prior_odds(Index region) const {
  const MarkerRange range = regions.markers[region];
  const Index usable =
      std::ranges::count_if(std::span(markers.pip).subspan(range.first, range.size()),
                            [](double pip) { return !std::isnan(pip); });
  return usable == 0 ? 0 : region_prior.odds_of_any(usable);
}

BayesFactor Posterior::region_bayes_factor(Index region) const {
  const double odds = region_prior_odds(region);
  return odds == 0 ? BayesFactor{} : bayes_factor(regions.pip[region], odds, chains * kept_sweeps);
}

std::vector<double> Posterior::region_statistics() const {
  if (has_sampled_pips()) return regions.pip;
  std::vector<double> largest(regions.pip.size());
  for (Index region = 0; region < largest.size(); ++region) {
    for (Index marker = regions.markers[region].first; marker < regions.markers[region].last;
         ++marker) {
      largest[region] = std::fmax(largest[region], markers.statistic[marker]);
    }
  }
  return largest;
}

std::vector<double> Posterior::group_statistics(std::span<const Index> group_of) const {
  if (has_sampled_pips()) return group_pips;
  std::vector<double> largest(group_of.empty() ? 0 : std::ranges::max(group_of) + 1);
  for (Index marker = 0; marker < group_of.size(); ++marker) {
    largest[group_of[marker]] = std::fmax(largest[group_of[marker]], markers.statistic[marker]);
  }
  return largest;
}

void MarkerPosterior::to_trait_units(std::span<const double> scales, double trait_scale) {
  for (Index marker = 0; marker < scales.size(); ++marker) {
    const double unit = scales[marker] * trait_scale;
    effect[marker] *= unit;
    for (auto* values : {&sd, &median, &lower, &upper}) {
      if (!values->empty()) (*values)[marker] *= unit;
    }
    usable += unit > 0 ? 1 : 0;
    for (auto* values :
         {&sd, &pip, &lower, &upper, &positive, &negative, &log10_bf_alone, &statistic}) {
      if (unit == 0 && !values->empty()) (*values)[marker] = NAN;
    }
  }
}

void Posterior::to_trait_units(double trait_scale) {
  for (double& value : genetic_values) value *= trait_scale;
  for (double& sd : genetic_sds) sd *= trait_scale;
  for (Term& term : terms) {
    if (term.kind != Term::Kind::random) continue;
    term.effect *= trait_scale;
    term.sd *= trait_scale;
  }
}

}  // namespace winnow
