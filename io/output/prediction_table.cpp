#include "io/output/prediction_table.hpp"

#include <cmath>
#include <memory>
#include <ranges>

#include <fmt/ranges.h>

#include "engine/indices.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::vector<Table::Column> id_columns(const Roster& roster,
                                      const std::function<Index(Index)>& individual) {
  const auto field = [&](std::string Individual::* member) -> Table::Text {
    return [&roster, individual, member](Index row) -> std::string_view {
      return roster.individuals[individual(row)].*member;
    };
  };
  std::vector<Table::Column> columns{{"id", field(&Individual::id)}};
  if (roster.repeats_ids()) columns.push_back({"family", field(&Individual::family)});
  return columns;
}

std::vector<Index> Predictions::ranked() const {
  std::vector<Index> rows = indices_below(individuals.size());
  std::erase_if(rows, [this](Index row) { return !(call_rates[row] > 0); });
  std::ranges::stable_sort(rows, std::greater{}, [this](Index row) { return genetic_values[row]; });
  return rows;
}

Table Predictions::table() const {
  const auto if_called = [this](const auto& value) -> Table::Real {
    return [=, this](Index row) { return call_rates[row] > 0 ? value(row) : NAN; };
  };
  Table table{individuals.size(),
              id_columns(roster, [this](Index row) { return individuals[row]; })};
  table.columns.insert(table.columns.begin() + 1,
                       {{"trait", Table::constant(trait)},
                        {"genetic_value", if_called(Table::of(genetic_values))},
                        {"prediction", if_called([this](Index row) {
                           const double sum = baseline.values[row] + genetic_values[row];
                           return is_logistic ? probability_of(sum) : sum;
                         })}});
  if (!sds.empty()) table.columns.push_back({"sd", if_called(Table::of(sds))});
  table.columns.push_back({"call_rate", Table::of(call_rates)});
  table.columns.push_back(
      {"rank", if_called([this, order = std::make_shared<std::vector<Index>>(ranked())](Index row) {
         const auto first_of_ties = std::ranges::lower_bound(
             *order, genetic_values[row], std::greater{}, Table::of(genetic_values));
         return static_cast<double>(first_of_ties - order->begin() + 1);
       }),
       Table::Style::verbatim});
  return table;
}

void Predictions::log_extremes(Log& log) const {
  const std::vector<Index> rows = ranked();
  const auto first_of = [this](auto order) {
    return order | std::views::take(5) | std::views::transform([this](Index row) {
             return fmt::format("{} {:.3g}", roster.individuals[individuals[row]].id,
                                genetic_values[row]);
           }) |
           std::ranges::to<std::vector>();
  };
  log.line("\n{}: the largest genetic values: {}\n  the smallest: {}", trait,
           fmt::join(first_of(std::span(rows)), ", "),
           fmt::join(first_of(std::views::reverse(rows)), ", "));
}

void Predictions::log_gaps(Log& log) const {
  for (const Gap& gap : baseline.gaps) {
    log.line("{}: {} predicted at the average of {}, for lack of {}", trait,
             count_of(gap.individuals, "individual"), in_quotes(gap.column),
             gap.new_levels.empty()
                 ? "a value"
                 : "a value or of a fitted level; new are " + some_of(gap.new_levels));
  }
  std::vector<std::string> ids;
  for (Index row = 0; row < individuals.size(); ++row) {
    if (call_rates[row] < 0.5) ids.push_back(roster.individuals[individuals[row]].id);
  }
  if (ids.empty()) return;
  log.line(
      "WARNING: {}: most calls are missing for {}, which pulls genetic values to 0; see call_rate",
      trait, some_of(ids));
}

}  // namespace winnow
