#include "io/output/fit_tables.hpp"

#include <cmath>

namespace winnow {
namespace {

using Text = Table::Text;
using Real = Table::Real;
using Count = Table::Count;

Text constant(std::string_view text) {
  return [text](Index /*row*/) { return text; };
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
  return {marker_table.size(),
          {{"trait", constant(trait.name)},
           {"marker", text(&Marker::name)},
           {"chr", text(&Marker::chromosome)},
           {"pos", Real([this](Index row) { return marker_table[row].position; }), true},
           {"allele", text(&Marker::allele)},
           {"other_allele", text(&Marker::other_allele)},
           {"freq", half_mean},
           {"effect", estimate(fitted.effect, 0)},
           {"sd", estimate(fitted.sd, NAN)},
           {"pip", estimate(fitted.pip, NAN)}}};
}

Table FitTables::regions() const {
  const RegionPosterior& fitted = posterior.regions;
  const auto first = [&](Index row) { return marker(fitted.markers[row].first); };
  const auto last = [&](Index row) { return marker(fitted.markers[row].last - 1); };
  return {
      fitted.markers.size(),
      {{"trait", constant(trait.name)},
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
}

Table FitTables::parameters() const {
  const auto statistic = [this](double DrawSummary::* field) -> Real {
    return [this, field](Index row) { return posterior.parameters[row].summary.*field; };
  };
  const auto name = [this](Index row) -> std::string_view {
    return posterior.parameters[row].name;
  };
  return {posterior.parameters.size(),
          {{"trait", constant(trait.name)},
           {"parameter", Text(name)},
           {"mean", statistic(&DrawSummary::mean)},
           {"sd", statistic(&DrawSummary::sd)},
           {"lower", statistic(&DrawSummary::lower)},
           {"upper", statistic(&DrawSummary::upper)},
           {"rhat", statistic(&DrawSummary::rhat)},
           {"ess", statistic(&DrawSummary::ess)}}};
}

Table FitTables::overview() const {
  const auto count = [](Index value) -> Count { return [=](Index /*row*/) { return value; }; };
  const auto real = [](double value) -> Real { return [=](Index /*row*/) { return value; }; };
  const Convergence& convergence = posterior.convergence;
  return {1,
          {{"trait", constant(trait.name)},
           {"individuals", count(trait.rows.size())},
           {"kept_sweeps", count(posterior.kept_sweeps)},
           {"converged", count(convergence.passed() ? 1 : 0)},
           {"rhat", real(convergence.rhat)},
           {"ess", real(convergence.ess)},
           {"pip_error", real(convergence.pip_error)}}};
}

}  // namespace winnow
