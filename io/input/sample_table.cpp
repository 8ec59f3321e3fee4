#include "io/input/sample_table.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Squares of larger values, summed over individuals, would overflow.
constexpr double largest_value = 1e100;

/// A first row that names a genotyped individual is data; its columns are named as PLINK would.
std::optional<std::vector<std::string>> names_if_headless(const TableReader::Fields& first,
                                                          const Roster& genotyped,
                                                          std::string_view stem) {
  const auto has = [&](auto matches) {
    return std::ranges::any_of(genotyped.individuals, matches);
  };
  std::vector<std::string> names;
  if (genotyped.is_numbered) {
    if (!std::ranges::all_of(
            first, [](std::string_view field) { return parse_number(field) || is_missing(field); }))
      return {};
  } else if (first.size() > 2 && has([&](const Individual& one) {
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
    names.push_back(fmt::format("{}{}", stem, number));
  }
  return names;
}

}  // namespace

SampleTable::SampleTable(const std::string& path, std::string_view stem, const Roster& genotyped,
                         MissingCodes missing, Log& log, bool has_visits)
    : missing_(std::move(missing)), log_(log) {
  std::error_code absent;
  if (!genotyped.columns.empty() && std::filesystem::equivalent(path, genotyped.path, absent)) {
    take_own_columns(genotyped);
    return;
  }
  bool is_headless = false;
  TableReader table(path, [&](const auto& first) {
    auto names = names_if_headless(first, genotyped, stem);
    is_headless = names.has_value();
    return names;
  });
  if (genotyped.is_numbered && is_headless) {
    read_in_order(table, genotyped);
    return;
  }
  const IdColumns ids(table);
  if (ids.others().empty()) {
    throw InputError(
        "{}: found only the column {}; a table needs an id column and at least one more, "
        "separated by commas, semicolons, tabs or spaces",
        path, some_of(table.header()));
  }
  read(table, &ids, has_visits);

  const std::string id_name =
      ids.id() == 0 ? "the first column" : "column " + in_quotes(table.header()[ids.id()]);
  if (ids.is_guess() && owners_.size() == roster_.size()) refuse_rival_ids(genotyped, id_name);
  rows_ = join(genotyped, roster_);

  std::vector<bool> matched(roster_.size());
  for (const Index row : rows_) {
    if (row != unmatched) matched[row] = true;
  }
  std::vector<std::string> strangers;
  for (Index row = 0; row < matched.size(); ++row) {
    if (!matched[row]) strangers.push_back(roster_.individuals[row].id);
  }
  log.line("{}: {}, joined on {}; {}", path, count_of(owners_.size(), "row"), id_name,
           strangers.empty() ? "all have genotypes" : "no genotypes for " + some_of(strangers));
}

SampleTable::SampleTable(const std::string& path, MissingCodes missing, Log& log)
    : missing_(std::move(missing)), log_(log) {
  TableReader table(path);
  const IdColumns ids(table);
  read(table, ids.is_guess() ? nullptr : &ids, true);
  rows_ = indices_below(roster_.size());
  log.line("{}: {}{}", path, count_of(owners_.size(), "row"),
           ids.is_guess() ? ", taken as independent, as no column is named id"
                          : " of " + count_of(roster_.size(), "individual"));
}

void SampleTable::take_own_columns(const Roster& genotyped) {
  roster_ = {genotyped.path, genotyped.has_families, genotyped.individuals};
  for (const auto& [name, cells] : genotyped.columns) {
    names_.push_back(name);
    cells_.push_back(cells);
  }
  for (const Individual& one : roster_.individuals) {
    rows_.push_back(rows_.size());
    lines_.push_back(one.line);
  }
  owners_ = rows_;
}

void SampleTable::read_in_order(TableReader& table, const Roster& genotyped) {
  read(table, nullptr, false);
  if (roster_.size() != genotyped.size()) {
    throw InputError(
        "{} has {}, and {} has {} without ids; give a row for each in their order, with NA where a "
        "value is missing, or their ids in --samples",
        path(), count_of(roster_.size(), "row"), genotyped.path,
        count_of(genotyped.size(), "individual"));
  }
  rows_ = owners_;
  log_.line("{}: {}, taken in the genotypes' order, as neither has ids", path(),
            count_of(rows_.size(), "row"));
}

void SampleTable::read(TableReader& table, const IdColumns* ids, bool has_visits) {
  std::vector<Index> columns = indices_below(table.header().size());
  if (ids != nullptr) columns = ids->others();
  roster_ = ids == nullptr ? Roster{table.path(), false, {}} : ids->empty_roster(table);
  for (const Index column : columns) names_.push_back(table.header()[column]);
  cells_.resize(names_.size());
  std::unordered_map<std::string, Index> seen;
  while (table.next()) {
    Individual one = ids == nullptr
                         ? Individual{"", std::to_string(owners_.size() + 1), table.line()}
                         : ids->read(table);
    owners_.push_back(has_visits
                          ? seen.try_emplace(one.family + '\n' + one.id, seen.size()).first->second
                          : roster_.size());
    if (owners_.back() == roster_.size()) roster_.individuals.push_back(std::move(one));
    lines_.push_back(table.line());
    for (Index column = 0; column < names_.size(); ++column)
      cells_[column].emplace_back(table.fields()[columns[column]]);
  }
  separator_ = table.separator();
  checksum_ = table.checksum();
}

std::vector<std::vector<Index>> SampleTable::rows_of_genotyped() const {
  std::vector<std::vector<Index>> by_owner(roster_.size());
  for (Index row = 0; row < owners_.size(); ++row) by_owner[owners_[row]].push_back(row);
  std::vector<std::vector<Index>> rows(rows_.size());
  for (Index at = 0; at < rows.size(); ++at) {
    if (rows_[at] != unmatched) rows[at] = by_owner[rows_[at]];
  }
  return rows;
}

void SampleTable::refuse_rival_ids(const Roster& genotyped, const std::string& id_name) const {
  std::unordered_set<std::string_view> known;
  for (const Individual& individual : genotyped.individuals) known.insert(individual.id);
  for (Index column = 0; column < names_.size(); ++column) {
    std::unordered_set<std::string_view> found;
    for (const std::string& cell : cells_[column]) {
      if (known.contains(cell)) found.insert(cell);
    }
    // A trait of whole numbers can match numbered ids too, but it repeats itself.
    if (10 * found.size() < 9 * std::min(roster_.size(), known.size()) ||
        std::ranges::equal(cells_[column], roster_.individuals, {}, {}, &Individual::id)) {
      continue;
    }
    throw InputError(
        "{}: no column is named id, and {} holds the genotypes' ids, so {} may not; name the right "
        "one id",
        path(), in_quotes(names_[column]), id_name);
  }
}

bool SampleTable::has(const std::string& name) const {
  return std::ranges::contains(names_, lower_case(name), lower_case);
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
  return fmt::format("{}:{}: column {}", path(), lines_[row], in_quotes(names_[column]));
}

Variable SampleTable::numbers_by_row(Index column, std::string_view remedy) const {
  std::vector<double> values(owners_.size(), NAN);
  ThousandsWatch thousands(separator_);
  for (Index row = 0; row < values.size(); ++row) {
    const std::string& cell = cells_[column][row];
    if (missing_.match(cell)) continue;
    const auto number = parse_number(cell);
    if (!number || std::abs(*number) > largest_value) {
      throw InputError("{}: {} is not a number{}; {}", place(row, column), in_quotes(cell),
                       number ? " below 1e100" : "", remedy);
    }
    thousands.observe(cell, [&] { return place(row, column); });
    values[row] = *number;
  }
  thousands.check();
  if (!missing_.were_given()) resolve_sentinels(column, values);
  return {names_[column], std::move(values), {}};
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

Variable SampleTable::factor_by_row(Index column) const {
  const auto& cells = cells_[column];
  const bool has_plus = std::ranges::contains(cells, "+");
  const auto is_absent = [&](const std::string& cell) {
    if (cell == "-" && has_plus) return false;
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
          place(row, column), in_quotes(cells[row]), in_quotes(cells[first]), lines_[first]);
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
  return {names_[column], std::move(values), std::move(levels)};
}

Variable SampleTable::for_genotyped(Index column, Variable by_row) const {
  std::vector<double> by_owner(roster_.size(), NAN);
  for (Index row = 0; row < owners_.size(); ++row) {
    double& value = by_owner[owners_[row]];
    if (std::isnan(value)) value = by_row.values[row];
    if (std::isnan(by_row.values[row]) || value == by_row.values[row]) continue;
    throw InputError(
        "{}: it changes between the visits of {}, but beside markers a covariate must be constant "
        "over time; use its first value, or take its effect out with winnow trend",
        place(row, column), in_quotes(roster_.individuals[owners_[row]].id));
  }
  by_row.values.clear();
  for (const Index row : rows_) by_row.values.push_back(row == unmatched ? NAN : by_owner[row]);
  return by_row;
}

}  // namespace winnow
