#include "io/output/fit_tables.hpp"

#include <cmath>
#include <memory>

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

}  // namespace

Table FitTables::markers() const {
  constexpr Index filtered_out = std::numeric_limits<Index>::max();
  const auto in_map_order = std::make_shared<std::vector<Index>>(marker_table.size(), filtered_out);
  for (Index index = 0; index < order.file_indices.size(); ++index) {
    (*in_map_order)[order.file_indices[index]] = index;
  }
  const auto text = [this](std::string_view Marker::* field) -> Text {
    return [this, field](Index row) { return marker_table[row].*field; };
  };
  const auto estimate = [=](const std::vector<double>& values, double if_filtered_out) -> Real {
    return [=, &values](Index row) {
      const Index index = (*in_map_order)[row];
      return index == filtered_out ? if_filtered_out : values[index];
    };
  };
  const MarkerPosterior& fitted = posterior.markers;
  const Real half_mean = [mean = estimate(fitted.mean_value, NAN)](Index row) {
    return mean(row) / 2;
  };
  Table table{marker_table.size(),
              {{"trait", Table::constant(trait.name)},
               {"marker", text(&Marker::name)},
               {"chr", text(&Marker::chromosome)},
               {"pos", Real([this](Index row) { return marker_table[row].position; }), true},
               {"allele", text(&Marker::allele)},
               {"other_allele", text(&Marker::other_allele)},
               {"freq", half_mean},
               {"effect", estimate(fitted.effect, 0)}}};
  if (!fitted.sd.empty()) table.columns.push_back({"sd", estimate(fitted.sd, NAN)});
  if (!fitted.pip.empty()) table.columns.push_back({"pip", estimate(fitted.pip, NAN)});
  if (!fitted.pip.empty() && posterior.is_sampled()) {
    add_bayes_factors(
        [=, this](Index row) {
          const Index index = (*in_map_order)[row];
          return index == filtered_out ? BayesFactor{} : posterior.marker_bayes_factor(index);
        },
        table);
  }
  table.columns.push_back({"log10_bf_alone", estimate(fitted.log10_bf_alone, NAN)});
  return table;
}

Table FitTables::regions() const {
  const RegionPosterior& fitted = posterior.regions;
  const auto first = [&](Index row) { return marker(fitted.markers[row].first); };
  const auto last = [&](Index row) { return marker(fitted.markers[row].last - 1); };
  Table table{
      fitted.markers.size(),
      {{"trait", Table::constant(trait.name)},
       {"chr", Text([=](Index row) { return first(row).chromosome; })},
       {"start", Real([=](Index row) { return first(row).position; }), true},
       {"end", Real([=](Index row) { return last(row).position; }), true},
       {"lead_marker", Text([&](Index row) { return marker(posterior.lead_marker(row)).name; })},
       {"pip", Real([&](Index row) { return fitted.pip[row]; })},
       {"selected", Count([&](Index row) { return is_selected(row) ? 1 : 0; })},
       {"q_value", Real([&](Index row) { return fitted.q_value[row]; })},
       {"n_markers", Count([&](Index row) { return fitted.markers[row].size(); })},
       {"first_marker", Text([=](Index row) { return first(row).name; })},
       {"last_marker", Text([=](Index row) { return last(row).name; })}}};
  if (posterior.is_sampled()) {
    add_bayes_factors([this](Index row) { return posterior.region_bayes_factor(row); }, table);
  }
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

Table FitTables::terms() const {
  const std::span terms(posterior.terms);
  const auto text = [=](std::string Term::* field) -> Text {
    return [=](Index row) -> std::string_view { return terms[row].*field; };
  };
  const auto real = [=](double Term::* field) -> Real {
    return [=](Index row) { return terms[row].*field; };
  };
  return {
      terms.size(),
      {{"trait", Table::constant(trait.name)},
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
           {"individuals", count(trait.rows.size())},
           {"intercept", real(posterior.intercept())},
           {"kept_sweeps", count(posterior.kept_sweeps)},
           {"converged", count(convergence.passed ? 1 : 0)},
           {"rhat", real(convergence.rhat)},
           {"ess", real(convergence.ess)},
           {"pip_error", real(convergence.pip_error)}}};
}

}  // namespace winnow
