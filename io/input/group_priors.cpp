#include "io/input/group_priors.hpp"

#include <unordered_map>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"
#include "io/text/table_reader.hpp"

namespace winnow {
namespace {

double read_factor(const TableReader& table, Index column) {
  const std::string_view field = table.fields()[column];
  if (is_missing(field)) return 1;
  const double value = parse_number(field).value_or(0);
  if (value >= 1e-4 && value <= 1e4) return value;
  throw InputError("{}: the {} {} is no number from 0.0001 to 10000; correct it, or write NA for 1",
                   table.place(), table.header()[column], in_quotes(field));
}

}  // namespace

GroupPriors::GroupPriors(const std::string& path, std::span<const std::string> groups,
                         std::vector<InputFile>& files, Log& log) {
  TableReader table(path);
  const Index name =
      table.find_column({"group", "gene"}).value_or(table.header()[0].empty() ? 1 : 0);
  const std::array columns{std::pair{table.find_column({"weight", "weights"}), &weights},
                           std::pair{table.find_column({"odds", "prior_odds"}), &odds}};
  if (!columns[0].first && !columns[1].first) {
    throw InputError(
        "{} has the columns {}; --group-priors needs a header with group, and weight or odds or "
        "both",
        path, some_of(table.header()));
  }
  std::unordered_multimap<std::string, Index> numbers;
  for (const std::string& group : groups) numbers.emplace(lower_case(group), numbers.size());
  for (const auto& [column, values] : columns) values->assign(column ? groups.size() : 0, 1);
  std::unordered_map<std::string, Index> lines;
  Index known = 0;
  while (table.next()) {
    const std::string key = lower_case(table.fields()[name]);
    if (const auto [earlier, is_new] = lines.try_emplace(key, table.line()); !is_new) {
      throw InputError("{}: group {} is on line {} too; keep one row for each", table.place(),
                       in_quotes(table.fields()[name]), earlier->second);
    }
    for (auto [entry, end] = numbers.equal_range(key); entry != end; ++entry, ++known) {
      for (const auto& [column, values] : columns) {
        if (column) (*values)[entry->second] = read_factor(table, *column);
      }
    }
  }
  if (known == 0)
    throw InputError("{} names none of the groups, such as {}; name them as --groups does", path,
                     some_of(groups));
  files.push_back({"group_priors", path, table.checksum()});
  log.line("{}: sets the {} of {} of {}, from {}; the others keep 1", path,
           weights.empty() || odds.empty()
               ? std::string(odds.empty() ? "weight" : "odds") + " alone"
               : "weight and odds",
           known, count_of(groups.size(), "group"), count_of(lines.size(), "row"));
}

}  // namespace winnow
