#include "io/output/path_summary.hpp"

#include <algorithm>

#include "engine/data/residual.hpp"
#include "engine/summaries/p_values.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

void log_largest_effects(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  const MarkerPosterior& markers = posterior.markers;
  const bool has_tests = posterior.path.has_tests;
  std::vector<Effect> effects = list_effects(markers.effect);
  log.line("  {} with an effect{}{}", count_of(effects.size(), "marker"),
           posterior.is_logistic ? " on the log odds" : "",
           effects.empty() ? "" : "; the strongest:");
  if (has_tests && effects.size() < markers.usable) {
    log.line("  ({} aliased: earlier ones determine them, so they get no estimate)",
             count_of(markers.usable - effects.size(), "marker"));
  }
  const auto size = [&](const Effect& one) {
    return has_tests ? one.value / markers.sd[one.marker] : markers.size[one.marker];
  };
  const Index shown = std::min<Index>(effects.size(), 10);
  std::ranges::partial_sort(
      effects, effects.begin() + static_cast<std::ptrdiff_t>(shown), {},
      [&](const Effect& one) { return std::pair{-std::abs(size(one)), one.marker}; });
  const double df = posterior.path.fit().size.observations - posterior.path.fit().size.df;
  for (const Effect& one : std::span(effects).first(shown)) {
    log.line("    {:<20} chr {:<5} {:>12}  effect {:>10.3g}{}", fit.marker(one.marker).name,
             fit.rows.chromosome_text(one.marker), fit.rows.position_text(one.marker), one.value,
             has_tests ? "  p " + power_of_ten_text(log10_p_of_t(size(one), df), 2) : "");
  }
}

}  // namespace

void log_choice(const Posterior& posterior, Log& log) {
  const TunedPath& path = posterior.path;
  constexpr std::array ways{"cross-validation", "cross-validation, within one standard error",
                            "AIC", "BIC", "the extended BIC"};
  const PathPoint& fit = path.fit();
  const std::string chosen =
      path.tuning ? fmt::format(", chosen by {}", ways[static_cast<Index>(*path.tuning)]) : "";
  if (std::isnan(fit.lambda)) {
    if (path.tuning) log.line("  {}{}", count_of(path.chosen, "step"), chosen);
  } else {
    log.line("  lambda {:.6g}{}{}; objective {:.9g}, {:.1f} degrees of freedom", fit.lambda, chosen,
             path.tuning ? fmt::format(" among {}", path.points.size()) : "", fit.objective,
             fit.size.df);
  }
  if (!std::isnan(fit.cv)) {
    log.line("  held-out {}{} {:.4g}, against {:.4g} at the path's start",
             fit.size.is_likelihood ? "deviance" : "mean squared error",
             posterior.responses > 1 && !posterior.is_study ? ", summed over the traits," : "",
             fit.cv, path.points[0].cv);
  }
  if (path.tuning && fit.lambda > 0 && path.chosen > 0 && path.chosen + 1 == path.points.size()) {
    log.line(
        "  That is the path's last lambda, so a smaller one may be better: see "
        "--lambda-min-ratio.");
  }
}

void log_path(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  log_choice(posterior, log);
  if (!fit.marker_groups.names.empty()) {
    const Table groups = fit.groups();
    const auto& is_selected = std::get<Table::Count>(
        std::ranges::find(groups.columns, "selected", &Table::Column::name)->cell);
    std::vector<std::string> names;
    for (Index row = 0; row < groups.rows; ++row) {
      if (is_selected(row) == 1) names.push_back(fit.marker_groups.names[row]);
    }
    log.line("  {} of {} selected{}{}", names.size(), count_of(groups.rows, "group"),
             names.empty() ? "" : ": ", some_of(names));
  }
  log_largest_effects(fit, log);
  log.line("  {}", posterior.path.has_tests
                       ? "Each p tests that the marker has no effect beside all the others."
                       : "An effect is no test of significance: the same data chose it. "
                         "--permutations and winnow select give tests.");
  if (!posterior.convergence.passed) {
    log.line(
        "  WARNING: the solver did not converge at every lambda, so these figures are not "
        "reliable: raise lambda.");
  }
}

}  // namespace winnow
