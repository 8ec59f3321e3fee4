#include "io/output/prediction_table.hpp"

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

Table prediction_table(const Roster& roster, std::span<const Index> individuals,
                       std::string_view trait, const Table::Real& genetic_value,
                       const Baseline& baseline) {
  Table table{individuals.size(), id_columns(roster, [=](Index row) { return individuals[row]; })};
  table.columns.insert(table.columns.begin() + 1,
                       {{"trait", Table::constant(trait)},
                        {"genetic_value", genetic_value},
                        {"prediction", Table::Real([=, &baseline](Index row) {
                           return baseline.values[row] + genetic_value(row);
                         })}});
  return table;
}

void log_gaps(std::string_view trait, const Baseline& baseline, Log& log) {
  for (const Gap& gap : baseline.gaps) {
    log.line("{}: {} predicted at the average of {}, for lack of {}", trait,
             count_of(gap.individuals, "individual"), in_quotes(gap.column),
             gap.new_levels.empty()
                 ? "a value"
                 : "a value or of a fitted level; new are " + some_of(gap.new_levels));
  }
}

}  // namespace winnow
