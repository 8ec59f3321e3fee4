#include "io/output/fit_summary.hpp"

#include <cmath>
#include <numeric>

#include "io/text/strings.hpp"

namespace winnow {
namespace {

void log_parameter(const Posterior& posterior, std::string_view name, std::string_view label,
                   Log& log) {
  const auto found = std::ranges::find(posterior.parameters, name, &Parameter::name);
  if (found == posterior.parameters.end()) return;
  const DrawSummary& summary = found->summary;
  log.line("  {} {:.3g} (95% interval {:.3g} to {:.3g})", label, summary.mean, summary.lower,
           summary.upper);
}

void log_regions(const FitTables& fit, Log& log) {
  const RegionPosterior& regions = fit.posterior.regions;
  std::vector<Index> order(regions.pip.size());
  std::iota(order.begin(), order.end(), 0);
  const Index selected =
      std::ranges::count_if(order, [&](Index at) { return fit.is_selected(at); });
  const Index shown = std::min(order.size(), selected == 0 ? 3 : std::min<Index>(selected, 15));
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(shown), {},
                            [&](Index at) { return std::pair{-regions.pip[at], at}; });
  log.line("  {} QTL among {} at a Bayesian false discovery rate of {}{}:", selected,
           count_of(order.size(), "region"), fit.fdr,
           shown == selected ? "" : "; the likeliest regions");

  const auto row = [&](auto... cells) {
    log.line("    {:<5} {:>12} {:>12}  {:>5}  {:<20} {:>7} {:>10}", cells...);
  };
  row("chr", "start", "end", "PIP", "lead marker", "its PIP", "its effect");
  const auto position = [&](Index index) {
    const double place = fit.marker(index).position;
    return std::isnan(place) ? "NA" : fmt::format("{:.12g}", place);
  };
  for (const Index region : std::span(order).first(shown)) {
    const Index lead = fit.posterior.lead_marker(region);
    const Marker marker = fit.marker(lead);
    row(marker.chromosome.empty() ? "NA" : marker.chromosome,
        position(regions.markers[region].first), position(regions.markers[region].last - 1),
        fmt::format("{:.3f}", regions.pip[region]), marker.name,
        fmt::format("{:.3f}", fit.posterior.markers.pip[lead]),
        fmt::format("{:.3g}", fit.posterior.markers.effect[lead]));
  }
}

}  // namespace

std::string describe(const Convergence& convergence, Index chains) {
  if (std::isnan(convergence.ess)) return "too few draws to judge";
  return fmt::format("R-hat {:.3f} ({}), effective draws {:.0f} ({}){}", convergence.rhat,
                     convergence.rhat_parameter, convergence.ess, convergence.ess_parameter,
                     chains > 1 ? fmt::format(", PIP error {:.3f}", convergence.pip_error) : "");
}

void log_summary(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  const auto& pips = posterior.markers.pip;
  const Index set_aside = std::ranges::count_if(pips, [](double pip) { return std::isnan(pip); });
  log.line("\n{}: {}, {}", fit.trait.name, count_of(fit.trait.rows.size(), "individual"),
           count_of(pips.size() - set_aside, "marker"));
  if (set_aside > 0) {
    log.line("  {} set aside: constant, below --maf or determined by the covariates",
             count_of(set_aside, "marker"));
  }
  log_parameter(posterior, "heritability", "heritability", log);
  log_parameter(posterior, "n_included", "markers with an effect", log);
  log_regions(fit, log);
  const std::string run = fmt::format("{} of {}", count_of(posterior.chains, "chain"),
                                      count_of(posterior.kept_sweeps, "kept sweep"));
  if (posterior.convergence.passed()) return log.line("  Converged: {}.", run);
  log.line(
      "  WARNING: the chains did not converge in {}, so these figures are not reliable.\n"
      "  They reached {}.\n"
      "  They need R-hat below {}, {} effective draws and a PIP error of at most {}: raise "
      "--iterations.",
      run, describe(posterior.convergence, posterior.chains), Convergence::rhat_limit,
      Convergence::least_ess, Convergence::pip_error_limit);
}

}  // namespace winnow
