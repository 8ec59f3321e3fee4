#include "io/output/curve_tables.hpp"

#include <algorithm>

#include "engine/data/residual.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

const CurvePosterior::Test* test_of(const CurvePosterior& curves, Index marker) {
  const auto found = std::ranges::find(curves.tests, marker, &CurvePosterior::Test::marker);
  return found == curves.tests.end() ? nullptr : &*found;
}

double log10_bonferroni(const FitTables& fit, double log10_p) {
  return std::min(log10_p + std::log10(fit.posterior.markers.usable), 0.0);
}

Table tested_markers(const FitTables& fit) {
  const CurvePosterior& curves = fit.posterior.curves;
  const auto cells = [&](double CurvePosterior::Test::* field) {
    return fit.rows.cells<Table::Real>(
        [&, field](Index marker) {
          return test_of(curves, marker) == nullptr ? NAN : test_of(curves, marker)->*field;
        },
        NAN);
  };
  Table table = fit.markers(fit.posterior.markers, "curve");
  table.columns.push_back(
      {"selected",
       fit.rows.cells<Table::Count>(
           [&](Index marker) { return test_of(curves, marker) == nullptr ? 0 : 1; }, 0)});
  table.columns.push_back({"wald", cells(&CurvePosterior::Test::wald)});
  const Table::Real log10_p = cells(&CurvePosterior::Test::log10_p);
  table.add_p_values(log10_p);
  table.columns.push_back({"p_bonferroni", Table::Real([=, &fit](Index row) {
                             return log10_bonferroni(fit, log10_p(row));
                           }),
                           Table::Style::power_of_ten});
  return table;
}

struct Band {
  double time = 0;
  double effect = 0;
  double reach = 0;
};

constexpr Index band_points = 51;

std::vector<Band> band_of(const CurvePosterior& curves, const CurvePosterior::Test& test) {
  std::vector<Band> band(band_points);
  const Index size = curves.terms.size();
  for (Index at = 0; at < band.size(); ++at) {
    band[at].time = std::lerp(curves.shape.spline.first(), curves.shape.spline.last(),
                              static_cast<double>(at) / (band_points - 1));
    const std::vector<double> weights = curves.shape.at(band[at].time).terms;
    double variance = 0;
    for (Index term = 0; term < size; ++term) {
      band[at].effect += weights[term] * curves.terms[term].markers.effect[test.marker];
      for (Index other = 0; other < size; ++other)
        variance += weights[term] * weights[other] * test.covariance[term * size + other];
    }
    band[at].reach = 1.959964 * std::sqrt(variance);
  }
  return band;
}

void add_bands(const FitTables& fit, ResultFiles& files) {
  const CurvePosterior& curves = fit.posterior.curves;
  std::vector<Band> all;
  for (const CurvePosterior::Test& test : curves.tests)
    std::ranges::copy(band_of(curves, test), std::back_inserter(all));
  const auto limit = [&](double sign) -> Table::Real {
    return [&, sign](Index row) { return all[row].effect + sign * all[row].reach; };
  };
  files.add("curves", {all.size(),
                       {{"trait", Table::constant(fit.trait.name)},
                        {"marker", Table::Text([&](Index row) {
                           return fit.marker(curves.tests[row / band_points].marker).name;
                         })},
                        {"time", Table::Real([&](Index row) { return all[row].time; })},
                        {"effect", limit(0)},
                        {"lower", limit(-1)},
                        {"upper", limit(1)}}});
}

void store_term(const FitTables& fit, Index number, ResultFiles& files) {
  const CurveShape& shape = fit.posterior.curves.shape;
  const CurvePosterior::Part& term = fit.posterior.curves.terms[number];
  const std::string name = fit.trait.name + ':' + term.name;
  const auto one = [](auto value) -> Table::Real {
    return [=](Index /*row*/) { return static_cast<double>(value); };
  };
  files.store("curve_traits", {1,
                               {{"trait", Table::constant(name)},
                                {"owner", Table::constant(fit.trait.name)},
                                {"intercept", one(term.intercept)},
                                {"degree", one(shape.spline.degree)}}});
  files.store("curve_shapes", {shape.mean.size(),
                               {{"trait", Table::constant(name)},
                                {"knot", Table::Real([&](Index row) {
                                   return shape.spline.knot(row + shape.spline.degree);
                                 })},
                                {"mean", Table::of(shape.mean)},
                                {"term", Table::of(shape.terms[number])}}});
  Table markers = fit.markers(term.markers, "");
  std::erase_if(markers.columns, [](const Table::Column& column) {
    return column.name != "freq" && column.name != "effect";
  });
  files.store("curve_markers", markers);
  files.store("curve_terms", FitTables::terms(name, term.covariates));
}

void log_tests(const FitTables& fit, Log& log) {
  const CurvePosterior& curves = fit.posterior.curves;
  log.line("  {} selected{}", count_of(curves.tests.size(), "marker"),
           curves.tests.empty() ? "; winnow scan has more power for effects that are near a line"
                                : "; p tests the whole curve, and allows for the search:");
  for (const CurvePosterior::Test& test :
       std::span(curves.tests).first(std::min<Index>(curves.tests.size(), 15))) {
    const Band peak = std::ranges::max(band_of(curves, test), {},
                                       [](const Band& one) { return std::abs(one.effect); });
    log.line("    {:<20} chr {:<5} {:>10}  largest effect {:.3g} at {:.4g}  p {}",
             fit.marker(test.marker).name, fit.rows.chromosome_text(test.marker),
             fit.rows.position_text(test.marker), peak.effect, peak.time,
             power_of_ten_text(log10_bonferroni(fit, test.log10_p), 2));
  }
  if (!fit.posterior.convergence.passed)
    log.line(
        "  WARNING: the search stopped at its largest size; raise --max-markers, or use "
        "spike-slab");
}

void log_terms(const FitTables& fit, Log& log) {
  log.line("  the level is at time {:.6g}, and the slope is per unit of time",
           fit.posterior.find("level_time", Parameter::Role::likelihood)->summary.mean);
  for (const CurvePosterior::Part& term : fit.posterior.curves.terms) {
    const MarkerPosterior& markers = term.markers;
    std::vector<Effect> merits = list_effects(markers.pip.empty() ? markers.effect : markers.pip);
    std::erase_if(merits,
                  [&](const Effect& one) { return !markers.pip.empty() && !(one.value >= 0.1); });
    std::ranges::stable_sort(merits, std::greater{},
                             [](const Effect& one) { return std::abs(one.value); });
    log.line("  {}: {} with {}", term.name, count_of(merits.size(), "marker"),
             markers.pip.empty() ? "an effect, which is no test" : "a PIP of 0.1 or more");
    for (const auto& [marker, merit] : std::span(merits).first(std::min<Index>(merits.size(), 6))) {
      log.line("    {:<20} chr {:<5} {:>10}  effect {:>10.3g}{}", fit.marker(marker).name,
               fit.rows.chromosome_text(marker), fit.rows.position_text(marker),
               markers.effect[marker],
               markers.pip.empty() ? "" : fmt::format("  PIP {:.3f}", merit));
    }
  }
}

}  // namespace

void add_curve_tables(const FitTables& fit, ResultFiles& files) {
  const CurvePosterior& curves = fit.posterior.curves;
  for (Index number = 0; number < curves.terms.size(); ++number) {
    store_term(fit, number, files);
    if (curves.are_smooth) continue;
    const CurvePosterior::Part& term = curves.terms[number];
    Table markers = fit.markers(term.markers, term.name);
    if (!term.markers.pip.empty())
      markers.columns.push_back({"pip_either", fit.rows.numbers(fit.posterior.markers.pip, NAN)});
    files.add("markers", markers);
    Table covariates = FitTables::terms(fit.trait.name, term.covariates);
    covariates.columns.insert(covariates.columns.begin() + 1, {"term", Table::constant(term.name)});
    if (covariates.rows > 0) files.add("terms", covariates);
  }
  if (!curves.are_smooth) return;
  files.add("markers", tested_markers(fit));
  add_bands(fit, files);
}

void log_curves(const FitTables& fit, Log& log) {
  (fit.posterior.curves.are_smooth ? log_tests : log_terms)(fit, log);
}

}  // namespace winnow
