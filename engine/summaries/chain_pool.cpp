#include "engine/summaries/chain_pool.hpp"

#include <utility>

#include "engine/parallel/threads.hpp"
#include "engine/sampling/marker_tally.hpp"

namespace winnow {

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

void ChainPool::add(const Snapshot& findings) {
  const auto sweeps = static_cast<double>(posterior_.kept_sweeps);
  const auto& [inclusions, effects, squares] = MarkerEstimates::names;
  if (posterior_.chains == 1 && has_pips()) compare_with_first(findings.at(inclusions), sweeps);
  markers_.add(findings.at(inclusions), sweeps);
  regions_.add(findings.at("region_counts"), sweeps);
  group_of_.assign(findings.at("group_of").begin(), findings.at("group_of").end());
  groups_.add(findings.at("group_counts"), sweeps);
  if (findings.contains("effect_draws"))
    effect_draws_.add(findings.at("effect_draws"),
                      std::span(group_of_).first(posterior_.selects_groups ? group_of_.size() : 0));
  genetic_values_.add(Moments::load("genetic", findings));
  random_effects_.add(Moments::load("random", findings));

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

void ChainPool::compare_with_first(std::span<const double> totals, double sweeps) {
  constexpr Index most = 1000;
  std::vector<ChainPips>& pips = posterior_.chain_pips;
  for (Index marker = 0; marker < totals.size(); ++marker) {
    const ChainPips own{marker, std::min(markers_.sums[marker], 1.0),
                        std::min(totals[marker] / sweeps, 1.0)};
    if (own.first + own.second > 0.01) pips.push_back(own);
  }
  std::ranges::stable_sort(pips, std::greater{},
                           [](const ChainPips& own) { return own.first + own.second; });
  pips.resize(std::min(pips.size(), most));
  pips.shrink_to_fit();
}

Posterior ChainPool::finish(const ConvergenceLimits& limits, Index threads) && {
  auto& parameters = posterior_.parameters;
  split_over_threads(parameters.size(), threads, [&](Index first, Index last) {
    for (Parameter& parameter : std::span(parameters).subspan(first, last - first)) {
      if (!parameter.is_unknown)
        parameter.summary = summarise_draws(parameter.draws, posterior_.chains);
    }
  });
  judge(limits);
  finish_markers();
  std::move(effect_draws_).summarise(posterior_);
  finish_regions_and_groups();
  finish_random_effects();
  posterior_.genetic_sds = genetic_values_.standard_deviations();
  return std::move(posterior_);
}

void ChainPool::finish_markers() {
  MarkerPosterior& markers = posterior_.markers;
  markers.pip = std::move(markers_.sums);
  markers_ = {};
  for (Index marker = 0; marker < markers.pip.size(); ++marker) {
    // The estimator of a certain marker's PIP can pass 1 by chance; its moments shrink with it.
    const double divisor = std::max(static_cast<double>(posterior_.chains), markers.pip[marker]);
    const double mean = markers.effect[marker] /= divisor;
    markers.sd[marker] = std::sqrt(std::max(0.0, markers.sd[marker] / divisor - mean * mean));
    markers.pip[marker] /= divisor;
  }
  if (!has_pips()) markers.pip = {};
}

/// The markers' PIPs bound those of a set of them, and are estimated more precisely.
template <class SetOf>
std::vector<double> ChainPool::pips_of_sets(std::vector<double> sums, Index markers,
                                            SetOf set_of) const {
  std::vector<double> largest(sums.size());
  std::vector<double> totals(sums.size());
  for (Index marker = 0; marker < markers && !sums.empty(); ++marker) {
    const Index set = set_of(marker);
    largest[set] = std::max(largest[set], posterior_.markers.pip[marker]);
    totals[set] += posterior_.markers.pip[marker];
  }
  for (Index set = 0; set < sums.size(); ++set) {
    sums[set] = std::clamp(sums[set] / static_cast<double>(posterior_.chains),
                           markers_make_qtl_ ? largest[set] : 0, totals[set]);
  }
  return sums;
}

void ChainPool::finish_regions_and_groups() {
  posterior_.regions.pip =
      pips_of_sets(std::exchange(regions_, {}).sums, posterior_.regions.markers.markers(),
                   [this, region = Index{0}](Index marker) mutable {
                     return region += marker == posterior_.regions.markers[region].last ? 1 : 0;
                   });
  posterior_.group_pips = pips_of_sets(std::exchange(groups_, {}).sums, group_of_.size(),
                                       [this](Index marker) { return group_of_[marker]; });
}

void ChainPool::finish_random_effects() {
  const std::vector<double> means = random_effects_.means();
  const std::vector<double> sds = random_effects_.standard_deviations();
  const std::span terms = std::span(posterior_.terms).last(means.size());
  for (Index level = 0; level < terms.size(); ++level) {
    terms[level].effect = means[level];
    terms[level].sd = sds[level];
  }
}

void ChainPool::judge(const ConvergenceLimits& limits) {
  Convergence& worst = posterior_.convergence;
  if (has_pips() && posterior_.chains > 1) {
    for (const Agreement* units : {&markers_, &regions_, &groups_}) {
      worst.pip_error =
          std::fmax(worst.pip_error, units->largest_standard_error(posterior_.chains));
    }
  }
  for (const Parameter& parameter : posterior_.parameters) {
    if (std::isnan(parameter.summary.ess)) continue;
    if (parameter.role == Parameter::Role::prior && !limits.judge_the_prior) continue;
    if (std::isnan(worst.rhat) || parameter.summary.rhat > worst.rhat) {
      worst.rhat = parameter.summary.rhat;
      worst.rhat_parameter = parameter.label();
    }
    if (std::isnan(worst.ess) || parameter.summary.ess < worst.ess) {
      worst.ess = parameter.summary.ess;
      worst.ess_parameter = parameter.label();
    }
  }
  worst.passed =
      worst.rhat < limits.rhat && worst.ess >= limits.ess && !(worst.pip_error > limits.pip_error);
}

}  // namespace winnow
