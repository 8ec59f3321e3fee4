#include "io/output/fit_claims.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/summaries/fdr.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

void add_false_discovery_rates(const FitTables& fit, Significance& significance, Log& log) {
  const Posterior& posterior = fit.posterior;
  if (posterior.markers.pip.empty()) return;
  const std::string_view method =
      posterior.is_sampled() ? "Bayesian FDR" : "Bayesian FDR from variational Bayes, uncalibrated";
  std::vector<std::string> counts;
  for (const auto& [unit, pips] : {std::pair{"region", std::span(posterior.regions.pip)},
                                   {"marker", posterior.markers.pip},
                                   {"group", posterior.group_pips},
                                   {"pair", posterior.pairs.estimates.pip}}) {
    if (pips.empty()) continue;
    const Index selected = bayesian_discoveries(pips, fit.fdr);
    significance.add(
        {fit.trait.name, std::string(unit) + 's', method,
         fmt::format("conditional: the {} has no effect beside all other markers", unit),
         "expected share of false selections, if the model and the prior are right", fit.fdr,
         "q_value", fit.fdr, selected});
    counts.push_back(count_of(selected, unit));
  }
  log.line(
      "  {}: {} selected. It bounds the expected share of those that have no effect beside the "
      "other markers.",
      method, fmt::join(counts, ", "));
}

void log_leaders(const FitTables& fit, Log& log) {
  const std::vector<double>& statistics = fit.posterior.markers.statistic;
  const NullDistribution& distribution = fit.posterior.permuted.markers;
  std::map<std::string_view, Index> by_chromosome;
  for (Index marker = 0; marker < statistics.size(); ++marker) {
    if (!distribution.is_significant(statistics[marker], fit.level)) continue;
    Index& best = by_chromosome.try_emplace(fit.marker(marker).chromosome, marker).first->second;
    if (statistics[marker] > statistics[best]) best = marker;
  }
  std::vector<Index> leaders;
  leaders.reserve(by_chromosome.size());
  for (const auto& entry : by_chromosome) leaders.push_back(entry.second);
  std::ranges::stable_sort(leaders, std::greater{},
                           [&](Index marker) { return statistics[marker]; });
  for (const Index marker : std::span(leaders).first(std::min<Index>(leaders.size(), 10))) {
    log.line("    {:<20} chr {:<5} {:>12}  statistic {:>8.3g}  adjusted p {:.3g}",
             fit.marker(marker).name, fit.rows.chromosome_text(marker),
             fit.rows.position_text(marker), statistics[marker],
             distribution.adjusted_p(statistics[marker]));
  }
}

void add_permutation_tests(const FitTables& fit, Significance& significance, Log& log) {
  const Posterior& posterior = fit.posterior;
  const PermutedFits& permuted = posterior.permuted;
  const bool is_joint = posterior.responses > 1;
  if (is_joint)
    log.line("\n{}: one test for all; a significant marker need not act on each", permuted.subject);
  const auto add = [&](std::string_view units, const NullDistribution& distribution,
                       std::span<const double> statistics) {
    if (statistics.empty()) return;
    significance.add({permuted.subject, units,
                      is_joint ? "global: no marker has an effect on any of the traits"
                               : "global: no marker has an effect",
                      permuted.statistic, distribution, statistics},
                     log);
  };
  if (!permuted.is_by_groups_alone) {
    add("markers", permuted.markers, posterior.markers.statistic);
    log_leaders(fit, log);
  }
  add("pairs", permuted.markers, posterior.pairs.estimates.statistic);
  add("regions", permuted.regions, posterior.region_statistics());
  const std::vector<double> of_groups = posterior.group_statistics(fit.marker_groups.group_of);
  add("groups", permuted.groups, of_groups);
  std::vector<std::string> names;
  for (Index group = 0; group < of_groups.size(); ++group) {
    if (permuted.groups.is_significant(of_groups[group], fit.level))
      names.push_back(fit.marker_groups.names[group]);
  }
  if (!names.empty()) log.line("    {}", some_of(names));
  if (permuted.unconverged > 0) {
    log.line(
        "  {} did not converge. The test is valid even so, as the observed fit had the same "
        "limits.",
        count_of(permuted.unconverged, "permuted fit"));
  }
}

}  // namespace

void add_claims(const FitTables& fit, Significance& significance, Log& log) {
  add_false_discovery_rates(fit, significance, log);
  if (!fit.posterior.permuted.subject.empty()) add_permutation_tests(fit, significance, log);
}

}  // namespace winnow
