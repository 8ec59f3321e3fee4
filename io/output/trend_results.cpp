#include "io/output/trend_results.hpp"

#include "engine/summaries/p_values.hpp"
#include "io/output/prediction_table.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

void write_trend(const TrendData& data, const Trend& trend, ResultFiles& files, Log& log) {
  using Real = Table::Real;
  const Table::Column trait{"trait", Table::constant(data.trait)};
  const std::span estimates(trend.estimates);
  const auto limit = [=](double sign) -> Real {
    return [=](Index row) {
      return std::isnan(estimates[row].sd)
                 ? NAN
                 : estimates[row].value +
                       sign * estimates[row].sd * t_for_95_percent(estimates[row].df);
    };
  };
  const auto log10_p = [=](Index row) {
    return std::isnan(estimates[row].sd)
               ? NAN
               : log10_p_of_t(estimates[row].value / estimates[row].sd, estimates[row].df);
  };
  Table parameters{estimates.size(),
                   {trait,
                    {"parameter", Table::Text([=](Index row) -> std::string_view {
                       return estimates[row].name;
                     })},
                    {"mean", Real([=](Index row) { return estimates[row].value; })},
                    {"sd", Real([=](Index row) { return estimates[row].sd; })},
                    {"lower", limit(-1)},
                    {"upper", limit(1)}}};
  parameters.add_p_values(log10_p);
  files.add("parameters", parameters);

  const std::span points(trend.curves);
  const auto band = [=](double reach) -> Real {
    return [=](Index row) { return points[row].value + reach * points[row].sd; };
  };
  files.add(
      "curves",
      {points.size(),
       {trait,
        {"term", Table::Text([=](Index row) -> std::string_view { return points[row].term; })},
        {"time", Real([=](Index row) { return points[row].at; })},
        {"effect", band(0)},
        {"lower", band(-1.959964)},
        {"upper", band(1.959964)}}});

  Table predictions{trend.fitted.size(), id_columns(data.table.roster(), [&](Index row) {
                      return data.individuals[row];
                    })};
  predictions.columns.insert(predictions.columns.end(),
                             {trait,
                              {"time", Table::of(data.visits.times), Table::Style::verbatim},
                              {"observed", Table::of(data.visits.values), Table::Style::verbatim},
                              {"prediction", Table::of(trend.fitted)},
                              {"own_prediction", Table::of(trend.own)}});
  files.add("predictions", predictions);

  log.line("");
  for (Index row = 0; row < estimates.size(); ++row) {
    log.line("  {:<32} {:>12.6g}{}", estimates[row].name, estimates[row].value,
             std::isnan(estimates[row].sd) ? ""
                                           : fmt::format("  se {:>10.4g}  p {}", estimates[row].sd,
                                                         power_of_ten_text(log10_p(row), 2)));
  }
  if (trend.is_singular)
    log.line(
        "  The individuals' covariance is singular: a variance is 0, or the correlation is 1 or "
        "-1. Fewer --random terms fit as well.");
}

}  // namespace winnow
