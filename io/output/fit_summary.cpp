#include "io/output/fit_summary.hpp"

#include <cmath>

#include "engine/indices.hpp"
#include "engine/summaries/fdr.hpp"
#include "io/output/curve_tables.hpp"
#include "io/output/group_summary.hpp"
#include "io/output/path_summary.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

void log_parameter(const Parameter* parameter, std::string_view label, Log& log) {
  if (parameter == nullptr) return;
  const DrawSummary& summary = parameter->summary;
  const auto number = [](double value) {
    return fmt::format(fmt::runtime(value < 100 ? "{:.3g}" : "{:.0f}"), value);
  };
  log.line("  {} {}{}", label, number(summary.mean),
           std::isnan(summary.lower) ? ""
                                     : fmt::format(" (95% interval {} to {})",
                                                   number(summary.lower), number(summary.upper)));
}

void log_verdict(const Posterior& posterior, const ConvergenceLimits& limits, Log& log) {
  if (!posterior.is_sampled()) {
    const std::string run = count_of(posterior.kept_sweeps, "sweep");
    if (!posterior.convergence.passed) {
      return log.line(
          "  WARNING: the fit did not converge in {}, so these figures are not reliable: raise "
          "--iterations.",
          run);
    }
    return log.line(
        "  Converged: {}, lower bound {:.2f}. Variational Bayes gives no intervals; --method gibbs "
        "does.",
        run, posterior.lower_bounds.back());
  }
  const std::string run = fmt::format("{} of {}", count_of(posterior.chains, "chain"),
                                      count_of(posterior.kept_sweeps, "kept sweep"));
  if (posterior.convergence.passed) {
    std::vector<std::string> unsettled;
    for (const Parameter& parameter : posterior.parameters) {
      if (parameter.summary.rhat >= limits.rhat || parameter.summary.ess < limits.ess)
        unsettled.push_back(parameter.label());
    }
    if (unsettled.empty()) return log.line("  Converged: {}.", run);
    return log.line("  Converged: {}. Still rough, and not waited for: {}.", run,
                    some_of(unsettled));
  }
  log.line(
      "  WARNING: the chains did not converge in {}, so these figures are not reliable.\n"
      "  They reached {}.\n"
      "  They need R-hat below {}, {} effective draws and a PIP error of at most {}: raise "
      "--iterations.",
      run, describe(posterior.convergence), limits.rhat, limits.ess, limits.pip_error);
}

void log_regions(const FitTables& fit, Log& log) {
  const RegionPosterior& regions = fit.posterior.regions;
  std::vector<Index> order = indices_below(regions.pip.size());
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
  row("chr", "start", "end", "PIP", "lead marker", "its PIP",
      fit.posterior.has_curves() ? "its level" : "its effect");
  const auto position = [&](Index index) { return fit.rows.position_text(index); };
  for (const Index region : std::span(order).first(shown)) {
    const Index lead = fit.posterior.lead_marker(region);
    row(fit.rows.chromosome_text(lead), position(regions.markers[region].first),
        position(regions.markers[region].last - 1), fmt::format("{:.3f}", regions.pip[region]),
        fit.marker(lead).name, fmt::format("{:.3f}", fit.posterior.markers.pip[lead]),
        fmt::format("{:.3g}", fit.posterior.markers.effect[lead]));
  }
}

void log_selection(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  if (posterior.is_bayesian())
    log_parameter(posterior.find("n_included", Parameter::Role::prior), "markers with an effect",
                  log);
  if (!posterior.regions.pip.empty()) log_regions(fit, log);
  if (!posterior.markers.median.empty()) log_joint_selection(fit, log);
}

void log_pairs(const FitTables& fit, Log& log) {
  const PairPosterior& pairs = fit.posterior.pairs;
  const std::vector<Index> order = fit.ranked_pairs();
  std::string finding = fmt::format("{} with an effect", order.size());
  if (!pairs.estimates.pip.empty()) {
    finding = fmt::format("{} selected at a Bayesian false discovery rate of {}",
                          bayesian_discoveries(pairs.estimates.pip, fit.fdr), fit.fdr);
  } else if (order.size() == pairs.estimates.usable) {
    finding = "which gives each an effect";
  }
  log.line("  {} in the model, {}{}", count_of(pairs.estimates.usable, "pair"), finding,
           order.empty() ? "" : "; the strongest, without their neighbours:");
  std::vector<MarkerPair> shown;
  for (const Index pair : order) {
    if (!is_worth_showing(pairs.markers[pair], shown)) continue;
    log.line(
        "    {:<20} x {:<20} effect {:>10.3g}{}{}", fit.marker(pairs.markers[pair].first).name,
        fit.marker(pairs.markers[pair].second).name, pairs.estimates.effect[pair],
        pairs.estimates.pip.empty() ? "" : fmt::format("  PIP {:.3f}", pairs.estimates.pip[pair]),
        pairs.linkage[pair] > close_linkage ? "  (closely linked)" : "");
  }
}

}  // namespace

std::string describe(const Convergence& convergence) {
  if (std::isnan(convergence.ess)) return "too few draws to judge";
  return fmt::format("R-hat {:.3f} ({}), effective draws {:.0f} ({}){}", convergence.rhat,
                     convergence.rhat_parameter, convergence.ess, convergence.ess_parameter,
                     std::isnan(convergence.pip_error)
                         ? ""
                         : fmt::format(", PIP error {:.3f}", convergence.pip_error));
}

void log_summary(const FitTables& fit, const ConvergenceLimits& limits, bool opens_a_fit,
                 Log& log) {
  using Role = Parameter::Role;
  const Posterior& posterior = fit.posterior;
  const bool is_joint = posterior.is_sampled() && posterior.responses > 1;
  if (is_joint && opens_a_fit) {
    log.line("\nAll {} together. A PIP is for an effect on any; fit each alone to tell which.",
             posterior.is_study ? "studies" : "traits");
    log_selection(fit, log);
  }
  const Index recorded = fit.trait.rows.size() - fit.trait.missing.size();
  log.line("\n{}: {}, {}", fit.trait.name, count_of(recorded, "individual"),
           count_of(posterior.markers.usable, "marker"));
  if (const Index set_aside = posterior.markers.effect.size() - posterior.markers.usable;
      set_aside > 0) {
    log.line("  {} set aside: constant, below --maf or determined by the covariates",
             count_of(set_aside, "marker"));
  }
  if (posterior.kept_by_screening > 0)
    log.line("  screening kept {}", count_of(posterior.kept_by_screening, "marker"));
  log_parameter(posterior.find("heritability", Role::likelihood), "heritability", log);
  for (const RandomFactor& factor : fit.trait.random_factors) {
    log_parameter(posterior.find(factor.name, Role::random), "variance of " + factor.name, log);
  }
  if (!is_joint) log_selection(fit, log);
  if (posterior.has_curves()) {
    if (!posterior.is_bayesian()) log_choice(posterior, log);
    log_curves(fit, log);
    if (posterior.is_sampled()) log_verdict(posterior, limits, log);
    return;
  }
  if (!posterior.markers.median.empty()) log_own_effects(fit, log);
  if (!posterior.is_bayesian()) log_path(fit, log);
  if (!posterior.pairs.markers.empty()) log_pairs(fit, log);
  if (!posterior.is_study) {
    log.line("  genetic values for {}, {} of them without a record",
             count_of(posterior.genetic_values.size(), "individual"),
             posterior.genetic_values.size() - recorded);
  }
  if (posterior.is_bayesian()) log_verdict(posterior, limits, log);
}

}  // namespace winnow
