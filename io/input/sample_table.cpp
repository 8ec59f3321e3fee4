#include "io/input/sample_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Squares of larger values, summed over individuals, would overflow.
constexpr double largest_value = 1e100;

/// A first row that names a genotyped individual is data; its columns are named as PLINK would.
std::optional<std::vector<std::string>> names_if_headless(const TableReader::Fields& first,
                                                          const Roster& genotyped) {
  const auto has = [&](auto matches) {
    return std::ranges::any_of(genotyped.individuals, matches);
  };
  std::vector<std::string> names;
  if (first.size() > 2 && has([&](const Individual& one) {
        return one.id == first[1] &&
               (one.family == first[0] || first[0] == "0" || first[0] == one.id);
      })) {
    names = {"FID", "IID"};
  } else if (has([&](const Individual& one) { return one.id == first[0]; })) {
    names = {"IID"};
  } else {
    return {};
  }
  for (Index number = 1; names.size() < first.size(); ++number) {
    names.push_back(fmt::format("PHENO{}", number));
  }
  return names;
}

}  // namespace

SampleTable::SampleTable(const std::string& path, const Roster& genotyped, MissingCodes missing,
                         Log& log)
    : missing_(std::move(missing)), log_(log) {
  TableReader table(path, [&](const auto& first) { return names_if_headless(first, genotyped); });
  const IdColumns ids(table);
  if (ids.others().empty()) {
    throw InputError(
        "{}: found only the column {}; a table needs an id column and at least one more, "
        "separated by commas, semicolons, tabs or spaces",
        path, some_of(table.header()));
  }
  roster_ = ids.empty_roster(table);
  for (const Index column : ids.others()) names_.push_back(table.header()[column]);
  cells_.resize(names_.size());
  while (table.next()) {
    roster_.individuals.push_back(ids.read(table));
    for (Index column = 0; column < names_.size(); ++column) {
      cells_[column].emplace_back(table.fields()[ids.others()[column]]);
    }
  }
  separator_ = table.separator();
  checksum_ = table.checksum();
  rows_ = join(genotyped, roster_);

  const Index matched = rows_.size() - std::ranges::count(rows_, unmatched);
  log.line("{}: {}, of which {} have no genotypes", path, count_of(roster_.size(), "row"),
           roster_.size() - matched);
}

Index SampleTable::find(const std::string& name, std::string_view option) const {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& other) {
      return exact ? other == name : lower_case(other) == lower_case(name);
    };
    const auto count = std::ranges::count_if(names_, matches);
    if (count == 1) return std::ranges::find_if(names_, matches) - names_.begin();
    if (count > 1) {
      throw InputError("{}: {} columns are named {}; rename all but one", path(), count,
                       in_quotes(name));
    }
  }
  throw InputError("{}: {} names {}, which is not among the columns {}{}", path(), option,
                   in_quotes(name), some_of(names_), suggestion(name, names_));
}

bool SampleTable::is_text(Index column) const {
  std::ptrdiff_t balance = 0;
  for (const std::string& cell : cells_[column]) {
    if (!missing_.match(cell)) balance += parse_number(cell) ? -1 : 1;
  }
  return balance > 0;
}

std::string SampleTable::place(Index row, Index column) const {
  return fmt::format("{}:{}: column {}", path(), roster_.individuals[row].line,
                     in_quotes(names_[column]));
}

Variable SampleTable::numbers(Index column, std::string_view remedy) const {
  std::vector<double> values(roster_.size(), NAN);
  CommaWatch commas(separator_);
  for (Index row = 0; row < values.size(); ++row) {
    const std::string& cell = cells_[column][row];
    if (missing_.match(cell)) continue;
    const auto number = parse_number(cell);
    if (!number || std::abs(*number) > largest_value) {
      throw InputError("{}: {} is not a number{}; {}", place(row, column), in_quotes(cell),
                       number ? " below 1e100" : "", remedy);
    }
    commas.observe(cell, [&] { return place(row, column); });
    values[row] = *number;
  }
  commas.check();
  if (!missing_.were_given()) resolve_sentinels(column, values);
  return for_genotyped(column, values);
}

void SampleTable::resolve_sentinels(Index column, std::vector<double>& values) const {
  const auto first = std::ranges::find_if(values, MissingCodes::is_usual_sentinel);
  if (first == values.end()) return;
  if (std::ranges::any_of(values, [](double value) {
        return value < 0 && !MissingCodes::is_usual_sentinel(value);
      })) {
    throw InputError(
        "{}: {} could be a value or a code for missing, as the column has other negative values; "
        "say which with --missing={} or --missing=none",
        place(first - values.begin(), column), *first, *first);
  }
  log_.line("{}: column {}: read {} as missing, in {}", path(), in_quotes(names_[column]), *first,
            count_of(std::ranges::count_if(values, MissingCodes::is_usual_sentinel), "row"));
  std::ranges::replace_if(values, MissingCodes::is_usual_sentinel, NAN);
}

Variable SampleTable::factor(Index column) const {
  const auto& cells = cells_[column];
  const auto is_absent = [&](const std::string& cell) {
    return missing_.match(cell) || (!missing_.were_given() && MissingCodes::is_usual_sentinel(
                                                                  parse_number(cell).value_or(0)));
  };
  std::map<std::string, Index> first_row_of_level;
  for (Index row = 0; row < cells.size(); ++row) {
    if (is_absent(cells[row])) continue;
    const Index first = first_row_of_level.try_emplace(lower_case(cells[row]), row).first->second;
    if (cells[first] != cells[row]) {
      throw InputError(
          "{}: {} differs from {} on line {} only in letter case; spell one level one way, and "
          "give different levels different names",
          place(row, column), in_quotes(cells[row]), in_quotes(cells[first]),
          roster_.individuals[first].line);
    }
  }
  std::vector<std::string> levels;
  for (auto& [key, index] : first_row_of_level) {
    levels.push_back(cells[index]);
    index = levels.size() - 1;
  }
  std::vector<double> values(cells.size(), NAN);
  for (Index row = 0; row < cells.size(); ++row) {
    if (is_absent(cells[row])) continue;
    values[row] = static_cast<double>(first_row_of_level.at(lower_case(cells[row])));
  }
  Variable variable = for_genotyped(column, values);
  variable.levels = std::move(levels);
  return variable;
}

Variable SampleTable::for_genotyped(Index column, const std::vector<double>& by_row) const {
  Variable variable{names_[column], {}, {}};
  for (const Index row : rows_) variable.values.push_back(row == unmatched ? NAN : by_row[row]);
  return variable;
}

}  // namespace winnow
