#include "io/output/group_summary.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "engine/indices.hpp"
#include "engine/summaries/fdr.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// The first few of `count`, by a merit.
template <class Merit>
std::vector<Index> leading(Index count, Index most, Merit merit) {
  std::vector<Index> order = indices_below(count);
  most = std::min(most, count);
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(most), {},
                            [&](Index at) { return std::pair{-merit(at), at}; });
  order.resize(most);
  return order;
}

void log_groups(const FitTables& fit, Log& log) {
  const std::vector<double>& pips = fit.posterior.group_pips;
  const Index selected = bayesian_discoveries(pips, fit.fdr);
  log.line("  {} of {} selected at a Bayesian false discovery rate of {}; the likeliest:", selected,
           count_of(pips.size(), "group"), fit.fdr);
  for (const Index group : leading(pips.size(), std::clamp<Index>(selected, 3, 15),
                                   [&](Index at) { return pips[at]; })) {
    log.line("    {:<20} PIP {:.3f}", fit.marker_groups.names[group], pips[group]);
  }
}

void log_medians(const FitTables& fit, Log& log) {
  const MarkerPosterior& markers = fit.posterior.markers;
  const Index count = markers.median.size() - std::ranges::count(markers.median, 0);
  log.line("  {} with a posterior median other than 0{}{}", count_of(count, "marker"),
           fit.posterior.is_logistic ? " on the log odds" : "",
           count == 0 ? "" : "; the clearest:");
  const auto clarity = [&](Index at) {
    return markers.median[at] == 0 ? 0 : std::abs(markers.median[at]) / markers.sd[at];
  };
  for (const Index at : leading(markers.median.size(), std::min<Index>(count, 8), clarity)) {
    log.line("    {:<20} PIP {:.3f}  median {:>9.3g}  95% interval {:.3g} to {:.3g}",
             fit.marker(at).name, markers.pip[at], markers.median[at], markers.lower[at],
             markers.upper[at]);
  }
}

void log_best_model(const FitTables& fit, Log& log) {
  const BestModel& best = fit.posterior.best_model;
  std::vector<std::string> names;
  names.reserve(best.members.size());
  for (const Index unit : best.members)
    names.emplace_back(fit.posterior.selects_groups ? fit.marker_groups.names[unit]
                                                    : fit.marker(unit).name);
  log.line("  the most frequent model, in {:.3g}% of draws{}: {}", 100 * best.frequency,
           best.frequency < 0.01 ? ", which is too rare to trust" : "",
           names.empty() ? "no effects" : some_of(names));
}

void log_correlations(const FitTables& fit, Log& log) {
  using enum Parameter::Role;
  for (const auto& [role, kind] : {std::pair{residual_correlation, "residual"},
                                   {genetic_correlation, "genetic"},
                                   {effect_correlation, "effects'"}}) {
    std::vector<std::string> parts;
    for (const Parameter& one : fit.posterior.parameters) {
      if (one.role == role && one.name != fit.trait.name && !one.is_unknown)
        parts.push_back(fmt::format("{} {:.2f}", one.name, one.summary.mean));
    }
    if (!parts.empty()) log.line("  {} correlation with {}", kind, fmt::join(parts, ", "));
  }
}

}  // namespace

void log_joint_selection(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  if (posterior.em.rounds > 0) {
    log.line(
        "  Monte Carlo EM took {}{}", count_of(posterior.em.rounds, "round"),
        posterior.em.is_at_limit ? ", and stopped at its limit, the narrowest slab allowed" : "");
  }
  if (posterior.selects_groups) log_groups(fit, log);
  log_best_model(fit, log);
}

void log_own_effects(const FitTables& fit, Log& log) {
  log_medians(fit, log);
  log_correlations(fit, log);
}

}  // namespace winnow
