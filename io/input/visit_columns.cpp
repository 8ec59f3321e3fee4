#include "io/input/visit_columns.hpp"

#include <cmath>
#include <regex>
#include <tuple>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {

VisitColumns::VisitColumns(const SampleTable& table, const std::string& time) : table_(table) {
  if (table.has(time)) {
    time_column_ = table.find(time, "--time");
    return;
  }
  const std::regex timed(R"((.*?)([ _.]?)(-?[0-9]+(?:[.,][0-9]+)?))");
  const std::regex dated(R"(.*[0-9]+([-/.])[0-9]+\1[0-9]+)");
  bool are_hyphenated = true;
  for (Index column = 0; column < table.names().size(); ++column) {
    std::smatch parts;
    if (table.names()[column].size() > 200 ||
        !std::regex_match(table.names()[column], parts, timed))
      continue;
    if (lower_case(time) != "header" && lower_case(parts.str(1)) != lower_case(time)) continue;
    if (std::regex_match(table.names()[column], dated)) {
      throw InputError(
          "{}: the header {} looks like a date; write times as numbers, such as days since the "
          "start",
          table.path(), in_quotes(table.names()[column]));
    }
    are_hyphenated = are_hyphenated && parts.length(1) > 0 && parts.length(2) == 0 &&
                     parts.str(3).starts_with('-');
    headers_.push_back({parts.length(1) == 0 ? "trait" : parts.str(1),
                        parse_number(parts.str(3)).value_or(0), column});
  }
  for (Timed& header : headers_) header.time *= are_hyphenated ? -1 : 1;
  if (headers_.size() > 1) return;
  throw InputError(
      "{}: --time names {}, which is not among the columns {}{}; for a table with a column for "
      "each time, such as day1 and day7, give --time day or --time header",
      table.path(), in_quotes(time), some_of(table.names()), suggestion(time, table.names()));
}

std::vector<std::string> VisitColumns::traits() const {
  std::vector<std::string> names;
  for (const Timed& header : headers_) {
    if (!std::ranges::contains(names, header.trait)) names.push_back(header.trait);
  }
  if (time_column_)
    std::ranges::remove_copy(table_.names(), std::back_inserter(names), time_name());
  return names;
}

Visits VisitColumns::read(const std::string& trait, std::vector<Index>& rows) const {
  constexpr std::string_view remedy = "correct it, write NA, or name it in --missing";
  std::vector<std::pair<double, Variable>> columns;
  for (const Timed& header : headers_) {
    if (lower_case(header.trait) == lower_case(trait))
      columns.emplace_back(header.time, table_.numbers_by_row(header.column, remedy));
  }
  if (time_column_)
    columns.emplace_back(NAN, table_.numbers_by_row(table_.find(trait, "--trait"), remedy));
  if (columns.empty())
    throw InputError("{}: --trait names {}, but the headers have times only for {}", table_.path(),
                     in_quotes(trait), some_of(traits()));
  const Variable times =
      time_column_ ? table_.numbers_by_row(*time_column_,
                                           "write times as numbers, such as days since the start")
                   : Variable{};

  Visits visits;
  std::vector<std::tuple<double, double, Index>> own;
  for (const std::vector<Index>& of_one : table_.rows_of_genotyped()) {
    own.clear();
    for (const Index row : of_one) {
      for (const auto& [of_column, column] : columns) {
        const double time = time_column_ ? times.values[row] : of_column;
        if (!std::isnan(time + column.values[row])) own.emplace_back(time, column.values[row], row);
      }
    }
    std::ranges::sort(own);
    for (const auto& [time, value, row] : own) {
      visits.times.push_back(time);
      visits.values.push_back(value);
      rows.push_back(row);
    }
    visits.starts.push_back(visits.times.size());
  }
  return visits;
}

void set_time_range(Visits& visits, std::span<const Index> individuals, const std::string& path) {
  const std::vector<double> times = visits.of(individuals).times;
  if (times.empty() || std::ranges::min(times) == std::ranges::max(times)) {
    throw InputError(
        "{}: {}, so there is no curve to fit; check --trait and --time, or leave out --time", path,
        times.empty() ? "no visit has a time and a value" : "all visits are at one time");
  }
  std::tie(visits.first_time, visits.last_time) =
      std::pair(std::ranges::min(times), std::ranges::max(times));
}

}  // namespace winnow
