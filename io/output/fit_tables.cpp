#include "io/output/fit_tables.hpp"

#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "engine/summaries/fdr.hpp"
#include "engine/summaries/p_values.hpp"
#include "io/output/significance.hpp"
#include "io/result_format.hpp"

namespace winnow {
namespace {

using Text = Table::Text;
using Real = Table::Real;
using Count = Table::Count;

template <class FactorOf>
void add_bayes_factors(const FactorOf& factor_of, Table& table) {
  table.columns.push_back({"bayes_factor", Real([=](Index row) { return factor_of(row).value; })});
  table.columns.push_back(
      {"bayes_factor_capped", Count([=](Index row) { return factor_of(row).is_capped ? 1 : 0; })});
}

Real shared(std::vector<double> values) {
  return [own = std::make_shared<std::vector<double>>(std::move(values))](Index at) {
    return (*own)[at];
  };
}

Count in_best_model(const Posterior& posterior) {
  return [&](Index unit) {
    return std::ranges::binary_search(posterior.best_model.members, unit) ? 1 : 0;
  };
}

/// The columns "q_value" and "selected", if there are PIPs.
template <class Cells>
void add_q_values(std::span<const double> pips, double fdr, const Cells& cells, Table& table) {
  if (pips.empty()) return;
  const Real q_value = cells(shared(bayesian_q_values(pips)));
  table.columns.push_back({"q_value", q_value});
  table.columns.push_back(
      {"selected", Count([=](Index row) { return q_value(row) <= fdr ? 1 : 0; })});
}

/// The columns that only some kinds of fit have. `cells` turns a value by column into a table's.
template <class Cells>
void add_estimates(const Posterior& posterior, const MarkerPosterior& fitted, const Cells& cells,
                   Table& table) {
  const auto add = [&](const char* name, const std::vector<double>& values) {
    if (!values.empty()) table.columns.push_back({name, cells(Table::of(values))});
  };
  add("sd", fitted.sd);
  add("median", fitted.median);
  add("pip", fitted.pip);
  add("lower", fitted.lower);
  add("upper", fitted.upper);
  add("prob_positive", fitted.positive);
  add("prob_negative", fitted.negative);
  add("penalty_weight", fitted.penalty_weight);
  if (!posterior.path.has_tests) return;
  const double df = posterior.path.fit().size.observations - posterior.path.fit().size.df;
  const auto t = [&fitted](Index at) { return fitted.effect[at] / fitted.sd[at]; };
  const auto limit = [&](double sign) -> Real {
    return [&fitted, reach = sign * t_for_95_percent(df)](Index at) {
      return fitted.effect[at] + reach * fitted.sd[at];
    };
  };
  table.columns.insert(
      table.columns.end(),
      {{"lower", cells(limit(-1))}, {"upper", cells(limit(1))}, {"statistic", cells(t)}});
  table.add_p_values(cells([=](Index at) { return log10_p_of_t(t(at), df); }));
}

}  // namespace

Table FitTables::markers(const MarkerPosterior& fitted, std::string_view term) const {
  Table table = rows.table(trait.name, fitted.mean_value, term);
  table.columns.push_back({"effect", rows.numbers(fitted.effect, 0)});
  const auto cells = [this](const Real& value) { return rows.cells<Real>(value, NAN); };
  add_estimates(posterior, fitted, cells, table);
  if (posterior.has_sampled_pips() && !posterior.selects_groups && !posterior.has_curves()) {
    add_bayes_factors(rows.cells<std::function<BayesFactor(Index)>>(
                          [this](Index index) { return posterior.marker_bayes_factor(index); }, {}),
                      table);
  }
  if (!fitted.log10_bf_alone.empty())
    table.columns.push_back({"log10_bf_alone", rows.numbers(fitted.log10_bf_alone, NAN)});
  if (!fitted.median.empty() && !posterior.selects_groups)
    table.columns.push_back({"in_best_model", rows.cells<Count>(in_best_model(posterior), 0)});
  if (!posterior.is_bayesian()) {
    table.columns.push_back(
        {"selected",
         rows.cells<Count>([&](Index index) { return fitted.effect[index] != 0 ? 1 : 0; }, 0)});
  }
  add_q_values(fitted.pip, fdr, cells, table);
  add_adjusted_p(posterior.permuted.markers, level, cells(Table::of(posterior.markers.statistic)),
                 table);
  if (marker_groups.names.empty()) return table;
  table.columns.push_back({"group", rows.cells<Text>(
                                        [this](Index index) -> std::string_view {
                                          return marker_groups.names[marker_groups.group_of[index]];
                                        },
                                        "")});
  return table;
}

Table FitTables::groups() const {
  struct Sums {
    Index size = 0;
    Index with_effects = 0;
    double squares = 0;
    Index with_medians = 0;
  };
  const auto sums = std::make_shared<std::vector<Sums>>(marker_groups.names.size());
  for (Index index = 0; index < marker_groups.group_of.size(); ++index) {
    const double effect = posterior.markers.effect[index];
    Sums& own = (*sums)[marker_groups.group_of[index]];
    own = {own.size + 1, own.with_effects + (effect != 0 ? 1 : 0), own.squares + effect * effect,
           own.with_medians +
               (posterior.selects_groups && posterior.markers.median[index] != 0 ? 1 : 0)};
  }
  Table table{
      sums->size(),
      {{"trait", Table::constant(trait.name)},
       {"group", Text([this](Index row) -> std::string_view { return marker_groups.names[row]; })},
       {"size", Count([=](Index row) { return (*sums)[row].size; })}}};
  if (posterior.is_bayesian()) {
    table.columns.push_back({"pip", Table::of(posterior.group_pips)});
    add_q_values(posterior.group_pips, fdr, std::identity{}, table);
    if (posterior.selects_groups) {
      table.columns.push_back(
          {"n_medians", Count([=](Index row) { return (*sums)[row].with_medians; })});
      table.columns.push_back({"in_best_model", in_best_model(posterior)});
    }
  } else {
    table.columns.push_back(
        {"selected", Count([=](Index row) { return (*sums)[row].with_effects > 0 ? 1 : 0; })});
    table.columns.push_back(
        {"n_selected", Count([=](Index row) { return (*sums)[row].with_effects; })});
  }
  table.columns.push_back(
      {"norm", Real([=](Index row) { return std::sqrt((*sums)[row].squares); })});
  if (is_permuted())
    add_adjusted_p(posterior.permuted.groups, level,
                   shared(posterior.group_statistics(marker_groups.group_of)), table);
  return table;
}

std::vector<Index> FitTables::ranked_pairs() const {
  const PairPosterior& fitted = posterior.pairs;
  std::vector<Index> order;
  for (Index pair = 0; pair < fitted.markers.size(); ++pair) {
    if (fitted.estimates.effect[pair] != 0) order.push_back(pair);
  }
  const std::vector<double>& merit =
      fitted.estimates.pip.empty() ? fitted.estimates.size : fitted.estimates.pip;
  std::ranges::stable_sort(order, std::greater{},
                           [&](Index pair) { return std::abs(merit[pair]); });
  return order;
}

Table FitTables::pairs() const {
  const PairPosterior& fitted = posterior.pairs;
  const auto order = std::make_shared<std::vector<Index>>(ranked_pairs());
  const auto pair = [=, &fitted](Index row) { return fitted.markers[(*order)[row]]; };
  const auto cells = [=](const Real& value) -> Real {
    return [=](Index row) { return value((*order)[row]); };
  };
  Table table = rows.pair_table(trait.name, order->size(), pair);
  table.columns.push_back({"effect", cells(Table::of(fitted.estimates.effect))});
  add_estimates(posterior, fitted.estimates, cells, table);
  add_q_values(fitted.estimates.pip, fdr, cells, table);
  add_adjusted_p(posterior.permuted.markers, level, cells(Table::of(fitted.estimates.statistic)),
                 table);
  table.columns.push_back({"mean", cells(Table::of(fitted.estimates.mean_value))});
  rows.describe_pairs(pair, cells(Table::of(fitted.linkage)), table);
  return table;
}

Table FitTables::path() const {
  const std::span points(posterior.path.points);
  const auto real = [=](double PathPoint::* field) -> Real {
    return [=](Index row) { return points[row].*field; };
  };
  const auto criterion = [=](Tuning tuning) -> Real {
    return [=](Index row) { return points[row].size.criterion(tuning); };
  };
  Table table{
      points.size(),
      {{"trait", Table::constant(trait.name)},
       {"lambda", real(&PathPoint::lambda), Table::Style::verbatim},
       {"df", Real([=](Index row) { return points[row].size.df; })},
       {"objective", real(&PathPoint::objective), Table::Style::verbatim},
       {"n_included", real(&PathPoint::with_effects)},
       {"deviance", Real([=](Index row) { return points[row].size.deviance; })},
       {"aic", criterion(Tuning::aic)},
       {"bic", criterion(Tuning::bic)},
       {"ebic", criterion(Tuning::ebic)},
       {"cv", real(&PathPoint::cv)},
       {"cv_se", real(&PathPoint::cv_error)},
       {"selected", Count([this](Index row) { return row == posterior.path.chosen ? 1 : 0; })}}};
  if (!std::isnan(points[0].lambda)) return table;
  const auto moved = [=, this](double PathPoint::* field) -> Text {
    return [=, this, name = std::string()](Index row) mutable -> std::string_view {
      if (std::isnan(points[row].*field)) return "";
      const auto column = static_cast<Index>(points[row].*field);
      if (column < posterior.markers.effect.size()) return marker(column).name;
      const MarkerPair pair = posterior.pairs.markers[column - posterior.markers.effect.size()];
      return name = fmt::format("{}:{}", marker(pair.first).name, marker(pair.second).name);
    };
  };
  table.columns.insert(table.columns.end(), {{"added", moved(&PathPoint::added)},
                                             {"removed", moved(&PathPoint::removed)}});
  return table;
}

Table FitTables::regions() const {
  const RegionPosterior& fitted = posterior.regions;
  Table table = rows.region_table(trait.name, fitted.markers,
                                  [this](Index row) { return posterior.lead_marker(row); });
  table.columns.insert(table.columns.end(),
                       {{"pip", Table::of(fitted.pip)},
                        {"selected", Count([this](Index row) { return is_selected(row) ? 1 : 0; })},
                        {"q_value", Table::of(fitted.q_value)}});
  rows.describe_regions(fitted.markers, table);
  if (posterior.is_sampled() && !posterior.has_curves()) {
    add_bayes_factors([this](Index row) { return posterior.region_bayes_factor(row); }, table);
  }
  if (!posterior.has_curves())
    table.columns.push_back({"prior_pip", Real([this](Index row) {
                               return 1 / (1 + 1 / posterior.region_prior_odds(row));
                             })});
  if (is_permuted())
    add_adjusted_p(posterior.permuted.regions, level, shared(posterior.region_statistics()), table);
  return table;
}

Table FitTables::parameters() const {
  const auto statistic = [this](double DrawSummary::* field) -> Real {
    return [this, field](Index row) { return posterior.parameters[row].summary.*field; };
  };
  const auto name = [this, label = std::string()](Index row) mutable -> std::string_view {
    return label = posterior.parameters[row].label();
  };
  return {posterior.parameters.size(),
          {{"trait", Table::constant(trait.name)},
           {"parameter", Text(name)},
           {"mean", statistic(&DrawSummary::mean)},
           {"sd", statistic(&DrawSummary::sd)},
           {"lower", statistic(&DrawSummary::lower)},
           {"upper", statistic(&DrawSummary::upper)},
           {"rhat", statistic(&DrawSummary::rhat)},
           {"ess", statistic(&DrawSummary::ess)}}};
}

Table FitTables::terms(std::string_view trait, std::span<const Term> terms) {
  const auto text = [=](std::string Term::* field) -> Text {
    return [=](Index row) -> std::string_view { return terms[row].*field; };
  };
  const auto real = [=](double Term::* field) -> Real {
    return [=](Index row) { return terms[row].*field; };
  };
  return {
      terms.size(),
      {{"trait", Table::constant(trait)},
       {"column", text(&Term::column)},
       {"level", text(&Term::level)},
       {"kind", Text([=](Index row) { return term_kinds[static_cast<Index>(terms[row].kind)]; })},
       {"average", real(&Term::average)},
       {"effect", real(&Term::effect)},
       {"sd", real(&Term::sd)}}};
}

Table FitTables::lower_bounds() const {
  return {posterior.lower_bounds.size(),
          {{"trait", Table::constant(trait.name)},
           {"sweep", Count([](Index row) { return row + 1; })},
           {"lower_bound", Table::of(posterior.lower_bounds)}}};
}

Table FitTables::path_effects() const {
  const std::span tracks(posterior.path.tracks);
  return {tracks.size(),
          {{"trait", Table::constant(trait.name)},
           {"marker", Text([=, this](Index row) { return marker(tracks[row].marker).name; })},
           {"lambda",
            Real([=, this](Index row) { return posterior.path.points[tracks[row].point].lambda; })},
           {"effect", Real([=](Index row) { return tracks[row].effect; })}}};
}

Table FitTables::chain_pips() const {
  const std::span pips(posterior.chain_pips);
  return {pips.size(),
          {{"trait", Table::constant(trait.name)},
           {"marker", Text([=, this](Index row) { return marker(pips[row].marker).name; })},
           {"first", Real([=](Index row) { return pips[row].first; })},
           {"second", Real([=](Index row) { return pips[row].second; })}}};
}

Table FitTables::score() const {
  const MarkerPosterior& fitted = posterior.markers;
  const auto listed = std::make_shared<std::vector<Index>>();
  for (Index index = 0; index < fitted.effect.size(); ++index) {
    if (fitted.effect[index] != 0 && !marker(index).allele.empty()) listed->push_back(index);
  }
  const auto text = [=, this](std::string_view Marker::* field) -> Text {
    return [=, this](Index row) { return marker((*listed)[row]).*field; };
  };
  return {listed->size(),
          {{"#ID", text(&Marker::name)},
           {"ALT", text(&Marker::allele)},
           {"effect", Real([=, &fitted](Index row) { return fitted.effect[(*listed)[row]]; })},
           {"REF", text(&Marker::other_allele)},
           {"ALT_FREQS",
            Real([=, &fitted](Index row) { return fitted.mean_value[(*listed)[row]] / 2; })}}};
}

Table FitTables::overview() const {
  const auto count = [](Index value) -> Count { return [=](Index /*row*/) { return value; }; };
  const auto real = [](double value) -> Real { return [=](Index /*row*/) { return value; }; };
  const Convergence& convergence = posterior.convergence;
  return {1,
          {{"trait", Table::constant(trait.name)},
           {"individuals", count(trait.rows.size() - trait.missing.size())},
           {"intercept", real(posterior.intercept())},
           {"logistic", count(posterior.is_logistic ? 1 : 0)},
           {"kept_sweeps", count(posterior.kept_sweeps)},
           {"converged", count(convergence.passed ? 1 : 0)},
           {"rhat", real(convergence.rhat)},
           {"ess", real(convergence.ess)},
           {"pip_error", real(convergence.pip_error)},
           {"best_model_frequency", real(posterior.best_model.frequency)}}};
}

}  // namespace winnow
