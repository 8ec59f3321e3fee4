#include "io/genotypes/call_table.hpp"

#include <algorithm>
#include <cmath>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// BIMBAM has no header: a row is a name, two alleles and numbers up to 2.
bool is_bimbam_row(const TableReader::Fields& fields) {
  const auto is_value = [](std::string_view field) {
    return parse_number(field) || is_missing(field) || field.starts_with('?');
  };
  const auto is_letters = [](std::string_view field) {
    return !field.empty() && !parse_number(field) && lower_case(field) != "na";
  };
  return fields.size() > 3 && (is_letters(fields[1]) || is_letters(fields[2])) &&
         std::all_of(fields.begin() + 3, fields.end(), is_value) &&
         std::ranges::none_of(fields.begin() + 3, fields.end(), [](std::string_view field) {
           return parse_number(field).value_or(0) > 2;
         });
}

}  // namespace

std::unique_ptr<CallTable> CallTable::open(const InputOptions& options) {
  const std::string name = lower_case(options.geno);
  if (name.ends_with(".ped") || name.ends_with(".ped.gz")) return open_ped(options);
  TableReader table(options.geno, [](const auto& first) -> std::optional<std::vector<std::string>> {
    if (!is_bimbam_row(first)) return {};
    std::vector<std::string> names{"marker", "allele1", "allele0"};
    names.resize(first.size());
    return names;
  });
  auto by_marker = table_of_markers(table, options);
  return by_marker ? std::move(by_marker) : table_of_individuals(std::move(table), options);
}

bool CallTable::next() {
  const bool has_row = table_.next();
  has_row ? take_row() : finish();
  return has_row;
}

bool CallTable::next(CallSymbols& symbols, std::span<std::uint8_t> numbers) {
  const bool can_scan =
      columns_[0] + words_ * width() == table_.header().size() && (words_ == 1 || has_gap_alleles);
  bool was_scanned = false;
  const auto scan = [&](std::string_view rest) {
    return was_scanned = can_scan && symbols.scan(rest, table_.separator(), words_, numbers);
  };
  if (!table_.next(columns_[0], scan)) return next();
  take_row();
  for (Index at = 0;
       !was_scanned && at < width() && symbols.all().size() <= CallSymbols::most_in_a_byte; ++at)
    numbers[at] = symbols.number_of(call(at), [&] { return place(at); });
  return true;
}

std::string_view CallTable::call(Index at) {
  const std::string_view first = table_.fields()[columns_[at]];
  if (words_ == 1) return first;
  const std::string_view second = table_.fields()[columns_[at] + 1];
  if (!has_gap_alleles && (is_missing(first) || is_missing(second))) return "NA";
  return joined_.assign(first).append(1, table_.separator() == '\t' ? '\t' : ' ').append(second);
}

std::string CallTable::place(Index at) const {
  if (!is_by_marker)
    return fmt::format("{}: marker {}", table_.place(), in_quotes(markers[at].name));
  return fmt::format("{}: column {}", table_.place(), columns_[at] + 1);
}

void CallTable::take_columns_from(Index first) {
  for (Index column = first; column < table_.header().size(); column += words_)
    columns_.push_back(column);
}

double CallTable::position_of(std::string_view field) const {
  const auto position = parse_number(field);
  if (position || is_missing(field)) return position.value_or(NAN);
  throw InputError("{}: the position {} is not a number; correct it, or write NA", table_.place(),
                   in_quotes(field));
}

/// R/qtl knows only a column named id. A first one such as MouseID serves too, if no two rows share
/// a value.
void CallTable::take_cross_traits(std::vector<Roster::Column> traits,
                                  std::span<const Index> lines) {
  is_cross = true;
  auto ids = std::ranges::find(
      traits, "id", [](const Roster::Column& column) { return lower_case(column.name); });
  if (const auto& [name, cells] = traits[0];
      ids == traits.end() &&
      (name.ends_with("ID") || name.ends_with("Id") || lower_case(name).ends_with("_id") ||
       lower_case(name) == "line") &&
      std::unordered_set(cells.begin(), cells.end()).size() == cells.size())
    ids = traits.begin();
  roster.is_numbered = ids == traits.end();
  for (Index at = 0; at < lines.size(); ++at)
    roster.individuals.push_back(
        {"", roster.is_numbered ? std::to_string(at + 1) : ids->cells[at], lines[at]});
  if (!roster.is_numbered) traits.erase(ids);
  roster.columns = std::move(traits);
}

void CallTable::name_individuals(const std::string& samples) {
  const Index count = is_by_marker ? width() : roster.size();
  roster.individuals.clear();
  roster.is_numbered = samples.empty();
  while (roster.is_numbered && roster.size() < count)
    roster.individuals.push_back({"", std::to_string(roster.size() + 1), 1});
  if (roster.is_numbered) return;
  TableReader list(samples,
                   [](const auto& first) { return std::vector<std::string>(first.size()); });
  const bool is_fam = samples.ends_with(".fam");
  std::vector<Individual> listed;
  roster.has_families = is_fam;
  for (Index column = is_fam ? 1 : 0; list.next();) {
    const auto& fields = list.fields();
    if (listed.empty() && fields.size() > 1 && lower_case(fields[1]) == "iid") column = 1;
    listed.push_back({std::string(is_fam ? fields[0] : ""),
                      std::string(fields[std::min(column, fields.size() - 1)]), list.line()});
  }
  if (listed.size() == count + 1 &&
      std::ranges::contains(std::array{"id", "iid", "sample", "taxa", "<trait>", "line"},
                            lower_case(listed[0].id)))
    listed.erase(listed.begin());
  if (listed.size() != count) {
    throw InputError(
        "{} has {}, but {} has {}; list each one's id, in that file's order, under no header or "
        "one named id",
        samples, count_of(listed.size(), "row"), roster.path, count_of(count, "individual"));
  }
  roster.individuals = std::move(listed);
  other_files.push_back({"samples", samples, list.checksum()});
}

}  // namespace winnow
