#include "io/input/trend_data.hpp"

#include <set>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "io/input/visit_columns.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// A factor becomes a column for each level present but the first.
std::vector<Covariate> columns_at(std::span<const Variable> variables,
                                  std::span<const Index> rows) {
  std::vector<Covariate> columns;
  for (const Variable& variable : variables) {
    const std::vector<double> values = among(variable.values, rows);
    if (variable.levels.empty()) {
      columns.push_back({variable.name, values});
      continue;
    }
    const std::set<double> present(values.begin(), values.end());
    if (present.size() > 100)
      throw InputError("{} has {} levels, and trend takes at most 100; leave it out",
                       in_quotes(variable.name), present.size());
    for (auto level = std::next(present.begin()); level != present.end(); ++level) {
      columns.push_back(
          {fmt::format("{}[{}]", variable.name, variable.levels[static_cast<Index>(*level)]),
           values});
      for (double& value : columns.back().values) value = value == *level ? 1 : 0;
    }
  }
  return columns;
}

}  // namespace

TrendData::TrendData(const InputOptions& options, std::span<const std::string> varying,
                     std::span<const std::string> smooth, Log& log)
    : table(options.pheno, MissingCodes(options.missing), log) {
  const VisitColumns layout(table, options.time);
  std::vector<std::string> traits = layout.traits();
  const auto read = [&](std::span<const std::string> names, std::string_view option) {
    std::vector<Variable> variables;
    for (const std::string& name : names) {
      const Index column = table.find(name, option);
      const bool is_factor = option != "--smooth" &&
                             (table.is_text(column) ||
                              std::ranges::contains(options.factors, lower_case(name), lower_case));
      variables.push_back(is_factor ? table.factor_by_row(column)
                                    : table.numbers_by_row(column, "correct it, or write NA"));
      std::erase(traits, variables.back().name);
    }
    return variables;
  };
  const std::array variables{read(options.covariates, "--covar-name"), read(varying, "--by"),
                             read(smooth, "--smooth")};
  if (!layout.is_wide())
    std::erase_if(traits, [&](const std::string& name) {
      return table.is_text(table.find(name, "--trait"));
    });
  if (!options.traits.empty()) traits = options.traits;
  if (traits.size() != 1)
    throw InputError("{} has the columns {}; choose one with --trait NAME", table.path(),
                     some_of(table.names()));
  trait = traits[0];

  std::vector<Index> all_rows;
  const Visits all = layout.read(trait, all_rows);
  std::vector<Index> rows;
  for (Index individual = 0; individual < all.individuals(); ++individual) {
    for (Index at = all[individual].first; at < all[individual].last; ++at) {
      const auto lacks = [&](const std::vector<Variable>& some) {
        return std::ranges::any_of(
            some, [&](const Variable& one) { return std::isnan(one.values[all_rows[at]]); });
      };
      if (std::ranges::any_of(variables, lacks)) continue;
      visits.times.push_back(all.times[at]);
      visits.values.push_back(all.values[at]);
      individuals.push_back(individual);
      rows.push_back(all_rows[at]);
    }
    if (rows.size() > visits.starts.back()) visits.starts.push_back(rows.size());
  }
  std::vector<Index> everybody = indices_below(visits.individuals());
  set_time_range(visits, everybody, table.path());
  log.line("{}: {} with a time and a value; dropped {} lacking a covariate", trait,
           count_of(rows.size(), "visit"), all_rows.size() - rows.size());
  columns = {layout.time_name(), columns_at(variables[0], rows), columns_at(variables[1], rows),
             columns_at(variables[2], rows)};
}

}  // namespace winnow
