#include "io/output/select_results.hpp"

#include <numeric>
#include <ranges>

#include "engine/indices.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// The smaller, the stronger.
std::pair<double, double> weakness(const Verdicts& verdicts, Index unit) {
  if (std::isnan(verdicts.frequency[unit])) return {1, 0};
  const std::vector<double>& log10_p =
      verdicts.log10_p.empty() ? verdicts.log10_p_adjusted : verdicts.log10_p;
  return {log10_p.empty() ? 0 : std::fmin(log10_p[unit], 0), -verdicts.frequency[unit]};
}

/// `cells` turns a value by unit into a table's.
template <class Cells>
void add_verdicts(const Verdicts& verdicts, const Cells& cells, Table& table) {
  table.columns.push_back({"frequency", cells(Table::of(verdicts.frequency))});
  if (!verdicts.log10_p.empty()) table.add_p_values(cells(Table::of(verdicts.log10_p)));
  if (!verdicts.log10_p_adjusted.empty()) {
    table.columns.push_back(
        {"p_adjusted", cells(Table::of(verdicts.log10_p_adjusted)), Table::Style::power_of_ten});
  }
  const Table::Real selected =
      cells(Table::Real([&verdicts](Index unit) { return verdicts.selected[unit] ? 1 : 0; }));
  table.columns.push_back(
      {"selected", Table::Count([=](Index row) { return selected(row) == 1 ? 1 : 0; })});
}

}  // namespace

void SelectResults::write(ResultFiles& files, Significance& significance, Log& log) const {
  files.add("markers", markers());
  files.add("regions", regions());
  files.store(
      "traits",
      {1,
       {{"trait", Table::constant(trait.name)},
        {"individuals", Table::Count([this](Index /*row*/) { return trait.rows.size(); })}}});
  log.line("\n{}: {}, {} in {}", trait.name, count_of(trait.rows.size(), "individual"),
           count_of(selection.markers.contenders, "marker"),
           count_of(selection.regions.contenders, "region"));
  if (!std::isnan(selection.lambda))
    log.line("  adaptive lasso at lambda {:.6g}", selection.lambda);
  for (const auto& [units, verdicts] :
       {std::pair{"markers", &selection.markers}, {"regions", &selection.regions}}) {
    const Claim own = claim(units, *verdicts);
    significance.add(own);
    log.line("  {}: {} selected by {}, with the {} at most {:.3g}{}", units, own.selected,
             own.method, own.controls.substr(0, own.controls.find(',')), own.level,
             options.method == SelectionMethod::stability
                 ? fmt::format("; each half chose {}", verdicts->chosen_per_half)
                 : "");
  }
  const std::string_view controls = claim("markers", selection.markers).controls;
  log.line("  That holds{}.", controls.substr(controls.find(',') + 1));
  log_regions(log);
  log_cautions(log);
}

Table SelectResults::markers() const {
  Table table = rows.table(trait.name, selection.means);
  for (const auto& [name, values] : {std::pair{"effect", &selection.effect},
                                     {"sd", &selection.sd},
                                     {"lower", &selection.lower},
                                     {"upper", &selection.upper}}) {
    if (!values->empty()) table.columns.push_back({name, rows.numbers(*values, NAN)});
  }
  add_verdicts(
      selection.markers,
      [this](const Table::Real& value) { return rows.cells<Table::Real>(value, NAN); }, table);
  return table;
}

Table SelectResults::regions() const {
  Table table = rows.region_table(trait.name, selection.region_markers,
                                  [this](Index row) { return lead_marker(row); });
  add_verdicts(selection.regions, std::identity{}, table);
  rows.describe_regions(selection.region_markers, table);
  return table;
}

Index SelectResults::lead_marker(Index region) const {
  const MarkerRange range = selection.region_markers[region];
  return std::ranges::min(std::views::iota(range.first, range.last), {},
                          [this](Index marker) { return weakness(selection.markers, marker); });
}

Claim SelectResults::claim(std::string_view units, const Verdicts& verdicts) const {
  Claim claim{trait.name,
              units,
              options.method == SelectionMethod::split ? "a single split" : "multi-split",
              units == "markers"
                  ? "conditional: the marker has no effect beside all other markers"
                  : "conditional: no marker of the region has an effect beside all other markers",
              "family-wise error rate, if the lasso on one half keeps every marker with an effect",
              options.level,
              "p_adjusted",
              options.level,
              static_cast<Index>(std::ranges::count(verdicts.selected, true)),
              options.plan.replicates,
              selection.failed};
  if (options.method == SelectionMethod::stability) {
    claim.method = "stability selection";
    claim.controls =
        "expected number of false selections, if those without effects are exchangeable";
    claim.level = verdicts.false_bound;
    claim.statistic = "frequency";
    claim.threshold = options.cutoff;
  } else if (options.method == SelectionMethod::perturbation) {
    claim.method = selection.markers.contenders < trait.rows.size() ? "perturbation"
                                                                    : "perturbation (exploratory)";
    claim.controls =
        "error rate of each test alone, given far more individuals than markers and no weak "
        "effects";
    claim.statistic = "p";
  }
  return claim;
}

void SelectResults::log_regions(Log& log) const {
  const Verdicts& verdicts = selection.regions;
  std::vector<Index> order = indices_below(verdicts.frequency.size());
  std::erase_if(order, [&](Index region) { return verdicts.frequency[region] == 0; });
  std::ranges::stable_sort(order, {}, [&](Index region) { return weakness(verdicts, region); });
  const Index shown = std::clamp<Index>(std::ranges::count(verdicts.selected, true), 3, 15);
  const std::vector<double>& log10_p = options.method == SelectionMethod::perturbation
                                           ? verdicts.log10_p
                                           : verdicts.log10_p_adjusted;
  if (!order.empty()) log.line("  the strongest regions:");
  for (const Index region : std::span(order).first(std::min(shown, order.size()))) {
    const MarkerRange range = selection.region_markers[region];
    log.line("    chr {:<5} {:>12} {:>12}  {:<20} frequency {:.2f}{}",
             rows.chromosome_text(range.first), rows.position_text(range.first),
             rows.position_text(range.last - 1), rows[lead_marker(region)].name,
             verdicts.frequency[region],
             log10_p.empty() ? ""
                             : fmt::format("  {} {}", claim("regions", verdicts).statistic,
                                           power_of_ten_text(log10_p[region], 2)));
  }
}

void SelectResults::log_cautions(Log& log) const {
  if (selection.failed > 0) {
    log.line("  WARNING: {} of {} could not be fitted, and count against significance",
             selection.failed, count_of(options.plan.replicates, "replicate"));
  }
  if (options.method == SelectionMethod::split)
    log.line("  Another --seed may select others; --by multi-split depends far less on it.");
  if (options.method == SelectionMethod::stability && selection.regions.chosen_per_half == 0) {
    log.line(
        "  The regions are too few for a half to choose any; raise --expected-false or --cutoff.");
  }
  const double needed =
      std::ceil(2 * static_cast<double>(selection.markers.contenders) / options.level) - 1;
  if (options.method == SelectionMethod::perturbation &&
      static_cast<double>(options.plan.replicates) < needed) {
    log.line(
        "  No marker's p_adjusted, which is Holm's, can reach {} with fewer than {:.0f} "
        "replicates.",
        options.level, needed);
  }
}

}  // namespace winnow
