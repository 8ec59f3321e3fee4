#include "io/input/individuals.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::string key_of(const Individual& individual, bool with_family) {
  return with_family ? individual.family + '\n' + individual.id : individual.id;
}

/// The first individual whose key occurred before, and that earlier one.
std::optional<std::pair<Individual, Individual>> find_repeat(const Roster& roster,
                                                             bool with_family) {
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string, const Individual*> seen(roster.size(), &arena);
  for (const Individual& individual : roster.individuals) {
    const auto [entry, is_new] = seen.try_emplace(key_of(individual, with_family), &individual);
    if (!is_new) return std::pair{individual, *entry->second};
  }
  return {};
}

/// Whether the join needs families; throws if it does and one side has none.
bool needs_families(const Roster& roster, const Roster& partner) {
  const auto repeat = find_repeat(roster, false);
  if (repeat && !partner.has_families) {
    throw InputError(
        "{}:{}: id {} is a duplicate of line {} in another family, and {} names no families; "
        "give both files FID and IID columns, or make the ids unique",
        roster.path, repeat->first.line, in_quotes(repeat->first.id), repeat->second.line,
        partner.path);
  }
  return repeat.has_value();
}

/// Pairs individuals, unmatched so far, whose key is unique on both sides.
template <class Key>
void match_by(const Roster& genotyped, const Roster& other, Key key, std::vector<Index>& rows) {
  struct Candidates {
    std::array<Index, 2> count{};
    std::array<Index, 2> row{};
  };
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string, Candidates> by_key(genotyped.size() + other.size(), &arena);
  for (const Index side : {0, 1}) {
    const auto& individuals = (side == 0 ? genotyped : other).individuals;
    for (Index row = 0; row < individuals.size(); ++row) {
      Candidates& candidates = by_key[key(individuals[row])];
      ++candidates.count[side];
      candidates.row[side] = row;
    }
  }
  for (const auto& entry : by_key) {
    const Candidates& candidates = entry.second;
    if (candidates.count == std::array<Index, 2>{1, 1}) rows[candidates.row[0]] = candidates.row[1];
  }
}

std::string first_ids(const Roster& roster) {
  std::vector<std::string> ids;
  for (Index row = 0; row < std::min<Index>(3, roster.size()); ++row) {
    ids.push_back(roster.individuals[row].id);
  }
  return ids.empty() ? "no rows" : some_of(ids);
}

}  // namespace

bool Roster::repeats_ids() const { return find_repeat(*this, false).has_value(); }

void Roster::refuse_duplicates() const {
  if (const auto repeat = find_repeat(*this, has_families)) {
    throw InputError(
        "{}:{}: duplicate id {}, first seen on line {}; keep one row for each individual, or "
        "for a trait's records over time name their column in --time",
        path, repeat->first.line, in_quotes(repeat->first.id), repeat->second.line);
  }
}

void Roster::take_plink_trait(std::vector<std::string> cells) {
  const bool is_binary =
      std::ranges::contains(cells, "2") && std::ranges::all_of(cells, [](const std::string& cell) {
        return cell == "0" || cell == "1" || cell == "2" || cell == "-9" || is_missing(cell);
      });
  for (std::string& cell : cells) {
    if (parse_number(cell) == -9 || (is_binary && cell == "0")) cell = "NA";
  }
  if (std::ranges::all_of(cells,
                          [](const std::string& cell) { return cell == "0" || is_missing(cell); }))
    return;
  columns.push_back({"PHENOTYPE", std::move(cells)});
}

IdColumns::IdColumns(const TableReader& table) : family_(table.find_column({"fid"})) {
  auto named = table.find_column({"iid"});
  if (!named) named = table.find_column({"id"});
  is_guess_ = !named;
  if (!named && table.header()[0].empty()) {  // the first column may be mere row numbers
    named = table.find_column({"sample", "sample_id", "individual", "animal", "taxa", "line"});
  }
  id_ = named.value_or(0);
  if (family_ == id_) family_.reset();
  for (Index column = 0; column < table.header().size(); ++column) {
    if (column != id_ && column != family_ && !table.header()[column].empty()) {
      others_.push_back(column);
    }
  }
}

Roster IdColumns::empty_roster(const TableReader& table) const {
  return {table.path(), family_.has_value(), {}};
}

Individual IdColumns::read(const TableReader& table) const {
  const auto& fields = table.fields();
  if (fields[id_].empty()) {
    throw InputError("{}: this row has no id; fill it in, or delete the row", table.place());
  }
  return {std::string(family_ ? fields[*family_] : ""), std::string(fields[id_]), table.line()};
}

std::vector<Index> join(const Roster& genotyped, const Roster& other) {
  if (genotyped.is_numbered) {
    throw InputError(
        "{} names no individuals, so {} cannot be joined to it; give --samples FILE, which lists "
        "their ids in its order",
        genotyped.path, other.path);
  }
  other.refuse_duplicates();
  const bool with_family = needs_families(genotyped, other) || needs_families(other, genotyped);
  std::vector<Index> rows(genotyped.size(), unmatched);
  const auto exact = [=](const Individual& individual) { return key_of(individual, with_family); };
  match_by(genotyped, other, exact, rows);
  if (std::ranges::contains(rows, unmatched)) {
    match_by(genotyped, other, [&](const auto& one) { return lower_case(exact(one)); }, rows);
  }
  const auto none_match = [&] {
    return std::ranges::all_of(rows, [](Index row) { return row == unmatched; });
  };
  if (genotyped.has_families != other.has_families && none_match()) {
    const auto as_plink_exports = [](const Individual& one) {
      return one.family.empty() ? one.id : one.family + '_' + one.id;
    };
    match_by(genotyped, other, as_plink_exports, rows);
  }
  if (none_match()) {
    throw InputError(
        "{} shares no id with {}: it has {}, where the genotypes have {}; ids must be written "
        "alike, one individual to a row, in the first column or one named id or IID",
        other.path, genotyped.path, first_ids(other), first_ids(genotyped));
  }
  return rows;
}

Roster read_id_list(LineReader& lines) {
  Roster roster{lines.path(), true, {}};
  std::unordered_set<std::string> seen;
  std::optional<Index> named_column;
  for (bool first = true; lines.next(); first = false) {
    const auto words = list_words(lines.text());
    if (first && !words.empty() && lower_case(words[0]) == "id") named_column = 0;
    if (words.empty() || words[0].starts_with('#')) continue;
    const Index column = named_column.value_or(words.size() > 1 ? 1 : 0);
    roster.has_families = roster.has_families && column == 1;
    const Individual individual{words[0], words[column], lines.number()};
    if (seen.insert(key_of(individual, true)).second) roster.individuals.push_back(individual);
  }
  return roster;
}

}  // namespace winnow
