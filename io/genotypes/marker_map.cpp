#include "io/genotypes/marker_map.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"
#include "io/text/table_reader.hpp"

namespace winnow {
namespace {

/// Three columns come in any order: names differ, and chromosomes repeat most.
std::vector<std::string> names_of_three(const std::string& path) {
  TableReader table(path, [](const auto& /*first*/) { return std::vector<std::string>(3); });
  std::array<std::set<std::string>, 3> seen;
  for (Index row = 0; row < 1000 && table.next(); ++row) {
    for (const Index column : {0, 1, 2}) seen[column].emplace(table.fields()[column]);
  }
  if (seen[0].size() < seen[1].size() && !parse_number(*seen[1].rbegin()))
    return {"chr", "marker", "pos"};
  if (seen[2].size() < seen[1].size() && parse_number(*seen[1].rbegin()))
    return {"marker", "pos", "chr"};
  return {"marker", "chr", "pos"};
}

/// A first row with a number is data: three columns, or those of PLINK's map or bim.
std::optional<std::vector<std::string>> names_of_map(const TableReader::Fields& first,
                                                     const std::string& path) {
  if (std::ranges::none_of(first,
                           [](std::string_view field) { return parse_number(field).has_value(); }))
    return {};
  if (first.size() == 4) return {{"chr", "marker", "cm", "pos"}};
  if (first.size() == 6) return {{"chr", "marker", "cm", "pos", "", ""}};
  return names_of_three(path);
}

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](unsigned char byte) { return std::ispunct(byte) != 0 || byte == ' '; });
  return letters;
}

/// Such as "Position (cM)".
std::optional<Index> column_starting(const TableReader& table, std::string_view stem) {
  const auto found = std::ranges::find_if(
      table.header(), [&](const std::string& name) { return letters_of(name).starts_with(stem); });
  return found == table.header().end() ? std::nullopt
                                       : std::optional<Index>(found - table.header().begin());
}

}  // namespace

MarkerMap::MarkerMap(const std::string& path) {
  TableReader table(path, [&](const auto& first) { return names_of_map(first, path); });
  const Index name = table
                         .find_column({"marker", "snp", "name", "id", "rs", "rs#", "rsid", "snp_id",
                                       "marker_id", "locus"})
                         .value_or(0);
  auto chromosome = table.find_column({"chr", "chrom", "chromosome", "lg"});
  if (!chromosome) chromosome = column_starting(table, "chr");
  auto position = table.find_column({"pos", "position", "bp"});
  if (!position) position = column_starting(table, "pos");
  if (!position) position = table.find_column({"cm", "mb", "mbp"});
  if (!chromosome || !position || name == chromosome || name == position) {
    throw InputError("{}: a map needs the columns marker, chr and pos, but has {}; rename them",
                     path, some_of(table.header()));
  }
  const auto centimorgans = table.find_column({"cm"});
  ThousandsWatch thousands(table.separator());
  while (table.next()) {
    const auto& fields = table.fields();
    const auto number = parse_number(fields[*position]);
    if (!number && !is_missing(fields[*position])) {
      throw InputError("{}: the position {} is not a number; correct it, or write NA",
                       table.place(), in_quotes(fields[*position]));
    }
    if (number) thousands.observe(fields[*position], [&] { return table.place(); });
    markers_.add({fields[name], is_missing(fields[*chromosome]) ? "" : fields[*chromosome],
                  number.value_or(NAN), "", ""});
    if (centimorgans) markers_.note_centimorgans(fields[*centimorgans]);
    lines_.push_back(table.line());
  }
  thousands.check();
  markers_.settle_positions();
  file_ = {"map", path, table.checksum()};
}

void MarkerMap::require_one_place(std::span<const Index> rows) const {
  for (const Index row : rows) {
    if (markers_[row].chromosome == markers_[rows[0]].chromosome &&
        !(std::abs(markers_[row].position - markers_[rows[0]].position) > 0))
      continue;
    throw InputError("{}:{}: marker {} appears twice, in different places; keep one row",
                     file_.path, lines_[row], in_quotes(markers_[row].name));
  }
}

MarkerTable MarkerMap::place(const MarkerTable& markers, const std::string& source,
                             Log& log) const {
  struct Namesakes {
    std::vector<Index> rows;
    Index wanted = 0;
    Index taken = 0;
  };
  std::unordered_map<std::string_view, Namesakes> by_name;
  for (Index row = 0; row < markers_.size(); ++row) by_name[markers_[row].name].rows.push_back(row);
  for (Index at = 0; at < markers.size(); ++at) ++by_name[markers[at].name].wanted;
  std::unordered_multimap<std::string, Index> by_letters;
  const auto row_of = [&](std::string_view name) -> std::optional<Index> {
    auto& [rows, wanted, taken] = by_name[name];
    if (rows.size() == wanted) return rows[taken++];
    require_one_place(rows);
    if (!rows.empty()) return rows[0];
    for (Index row = by_letters.size(); row < markers_.size(); ++row)
      by_letters.emplace(letters_of(markers_[row].name), row);
    std::string letters = letters_of(name);
    if (!by_letters.contains(letters) && letters.starts_with('x'))
      letters.erase(0, 1);  // R's, before a digit
    return by_letters.count(letters) == 1 ? std::optional(by_letters.find(letters)->second)
                                          : std::nullopt;
  };

  MarkerTable placed;
  Index count = 0;
  for (Index at = 0; at < markers.size(); ++at) {
    Marker marker = markers[at];
    if (const auto row = row_of(marker.name)) {
      marker.chromosome = markers_[*row].chromosome;
      marker.position = markers_[*row].position;
      count += marker.chromosome.empty() ? 0 : 1;
    }
    placed.add(marker);
  }
  if (count == 0) {
    throw InputError("{} places none of the markers of {}, such as {}; name them alike in both",
                     file_.path, source, in_quotes(markers[0].name));
  }
  log.line("{}: places {} of {}", file_.path, count, count_of(markers.size(), "marker"));
  return placed;
}

}  // namespace winnow
