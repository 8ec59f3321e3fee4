#include "engine/summaries/posterior.hpp"

#include <cmath>
#include <limits>

#include "engine/parallel/threads.hpp"
#include "engine/sampling/marker_tally.hpp"
#include "engine/summaries/fdr.hpp"

namespace winnow {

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

void ChainPool::Agreement::add(std::span<const double> totals, double sweeps) {
  sums.resize(totals.size());
  squares.resize(sums.size());
  for (Index at = 0; at < sums.size(); ++at) {
    const double probability = totals[at] / sweeps;
    sums[at] += probability;
    squares[at] += probability * probability;
  }
}

double ChainPool::Agreement::largest_standard_error(Index chains) const {
  if (chains < 2) return 0;
  const auto count = static_cast<double>(chains);
  double largest = 0;
  for (Index at = 0; at < sums.size(); ++at) {
    largest = std::max(largest, squares[at] - sums[at] * sums[at] / count);
  }
  return std::sqrt(largest / (count * (count - 1)));
}

ChainPool::ChainPool(std::vector<Parameter> parameters, Index kept_sweeps) {
  posterior_.parameters = std::move(parameters);
  posterior_.kept_sweeps = kept_sweeps;
}

void ChainPool::add(const Snapshot& findings) {
  const auto sweeps = static_cast<double>(posterior_.kept_sweeps);
  const auto& [inclusions, effects, squares] = MarkerEstimates::names;
  markers_.add(findings.at(inclusions), sweeps);
  regions_.add(findings.at("region_counts"), sweeps);

  // Until finish_markers(), these hold sums of the first and second moments.
  const auto add_mean = [&](const std::vector<double>& sums, std::vector<double>& total) {
    total.resize(sums.size());
    for (Index marker = 0; marker < sums.size(); ++marker) total[marker] += sums[marker] / sweeps;
  };
  add_mean(findings.at(effects), posterior_.markers.effect);
  add_mean(findings.at(squares), posterior_.markers.sd);

  const auto& draws = findings.at("draws");
  for (Index at = 0; at < draws.size(); ++at) {
    posterior_.parameters[at % posterior_.parameters.size()].draws.push_back(draws[at]);
  }
  ++posterior_.chains;
}

Posterior ChainPool::finish(Snapshot description, double trait_scale, Index threads) && {
  posterior_.convergence.pip_error = std::max(markers_.largest_standard_error(posterior_.chains),
                                              regions_.largest_standard_error(posterior_.chains));
  const auto& starts = description.at("region_starts");
  posterior_.regions.markers = Partition({starts.begin(), starts.end()});
  posterior_.markers.mean_value = std::move(description.at("means"));
  finish_markers(description.at("scales"), trait_scale);
  finish_regions();
  finish_parameters(threads);
  return std::move(posterior_);
}

void ChainPool::finish_markers(std::span<const double> scales, double trait_scale) {
  MarkerPosterior& markers = posterior_.markers;
  markers.pip = std::move(markers_.sums);
  markers_ = {};
  for (Index marker = 0; marker < scales.size(); ++marker) {
    // The estimator of a certain marker's PIP can pass 1 by chance; its moments shrink with it.
    const double divisor = std::max(static_cast<double>(posterior_.chains), markers.pip[marker]);
    const double mean = markers.effect[marker] / divisor;
    const double variance = std::max(0.0, markers.sd[marker] / divisor - mean * mean);
    const double unit = scales[marker] * trait_scale;
    constexpr double absent = std::numeric_limits<double>::quiet_NaN();
    markers.pip[marker] = unit > 0 ? markers.pip[marker] / divisor : absent;
    markers.effect[marker] = unit > 0 ? mean * unit : 0;
    markers.sd[marker] = unit > 0 ? std::sqrt(variance) * unit : absent;
  }
}

void ChainPool::finish_regions() {
  RegionPosterior& regions = posterior_.regions;
  regions.pip = std::move(regions_.sums);
  regions_ = {};
  for (Index region = 0; region < regions.pip.size(); ++region) {
    // The markers' PIPs bound the region's, and are estimated more precisely.
    double largest = 0;
    double total = 0;
    for (Index at = regions.markers[region].first; at < regions.markers[region].last; ++at) {
      const double pip = std::fmax(posterior_.markers.pip[at], 0);
      largest = std::max(largest, pip);
      total += pip;
    }
    regions.pip[region] =
        std::clamp(regions.pip[region] / static_cast<double>(posterior_.chains), largest, total);
  }
  regions.q_value = bayesian_q_values(regions.pip);
}

void ChainPool::finish_parameters(Index threads) {
  auto& parameters = posterior_.parameters;
  split_over_threads(parameters.size(), threads, [&](Index first, Index last) {
    for (Parameter& parameter : std::span(parameters).subspan(first, last - first)) {
      parameter.summary = summarise_draws(parameter.draws, posterior_.chains);
    }
  });
  Convergence& worst = posterior_.convergence;
  worst.rhat = worst.ess = std::numeric_limits<double>::quiet_NaN();
  for (const Parameter& parameter : parameters) {
    if (std::isnan(parameter.summary.ess)) continue;
    if (std::isnan(worst.rhat) || parameter.summary.rhat > worst.rhat) {
      worst.rhat = parameter.summary.rhat;
      worst.rhat_parameter = parameter.name;
    }
    if (std::isnan(worst.ess) || parameter.summary.ess < worst.ess) {
      worst.ess = parameter.summary.ess;
      worst.ess_parameter = parameter.name;
    }
  }
}

}  // namespace winnow
