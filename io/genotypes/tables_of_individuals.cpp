#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ranges>

#include "engine/error.hpp"
#include "io/genotypes/call_table.hpp"
#include "io/genotypes/marker_map.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// An id and a column for each marker; or PLINK's raw file, whose names end in the allele that they
/// count.
class PlainTable final : public CallTable {
 public:
  explicit PlainTable(TableReader table) : CallTable(std::move(table)), ids_(table_) {
    roster = ids_.empty_roster(table_);
    columns_ = ids_.others();
    const bool is_raw = table_.find_column({"pat"}) && table_.find_column({"mat"});
    if (is_raw) {
      trait_column_ = table_.find_column({"phenotype"});
      for (const std::string_view name : {"pat", "mat", "sex", "phenotype"})
        std::erase(columns_, table_.find_column({name}));
      std::erase_if(columns_,
                    [&](Index column) { return table_.header()[column].ends_with("_HET"); });
    }
    if (has_a_column_for_each_allele()) {
      join_alleles();
      return;
    }
    for (const Index column : columns_) markers.add(marker_of(table_.header()[column], is_raw));
  }

 private:
  /// Empty unless the column and the next are named as x and x, x and x.1, or x_1 and x_2.
  std::string_view name_of_pair(Index column) const {
    const std::string_view first = table_.header()[column];
    const std::string_view second = table_.header()[column + 1];
    if (second == first || second == std::string(first) + ".1") return first;
    const std::string stem(first.substr(0, std::max<Index>(first.size(), 2) - 2));
    for (const char* mark : {"_", "."}) {
      if (first == stem + mark + '1' && second == stem + mark + '2')
        return first.substr(0, stem.size());
    }
    return {};
  }

  bool has_a_column_for_each_allele() const {
    if (columns_.size() < 6 || columns_.size() % 2 == 1) return false;
    for (Index at = 0; at < columns_.size(); at += 2) {
      if (columns_[at + 1] != columns_[at] + 1 || name_of_pair(columns_[at]).empty()) return false;
    }
    return true;
  }

  void join_alleles() {
    const auto& first_row = table_.peek();
    if (std::ranges::none_of(columns_, [&](Index column) {
          return column < first_row.size() && first_row[column].size() == 1 &&
                 std::string_view("ABCGT").contains(first_row[column][0]);
        })) {
      throw InputError(
          "{}: its columns come in pairs, such as {} and {}, but hold no single letters; give each "
          "marker one column and a name of its own",
          table_.path(), in_quotes(table_.header()[columns_[0]]),
          in_quotes(table_.header()[columns_[1]]));
    }
    words_ = 2;
    columns_ = columns_ | std::views::stride(2) | std::ranges::to<std::vector>();
    for (const Index column : columns_) markers.add(marker_of(name_of_pair(column), false));
  }

  /// Such as rs1_A, or rs1_A(/C).
  static Marker marker_of(std::string_view name, bool is_raw) {
    const Index end = is_raw ? name.rfind('_') : std::string_view::npos;
    if (end == std::string_view::npos) return {name, "", NAN, "", ""};
    const std::string_view alleles = name.substr(end + 1);
    const Index other = alleles.ends_with(')') ? alleles.find("(/") : std::string_view::npos;
    return {name.substr(0, end), "", NAN, alleles.substr(0, other),
            other == std::string_view::npos
                ? "."
                : alleles.substr(other + 2, alleles.size() - other - 3)};
  }

  void take_row() override {
    roster.individuals.push_back(ids_.read(table_));
    if (trait_column_) trait_.emplace_back(table_.fields()[*trait_column_]);
  }
  void finish() override { roster.take_plink_trait(std::move(trait_)); }

  IdColumns ids_;
  std::optional<Index> trait_column_;
  std::vector<std::string> trait_;
};

/// R/qtl's csv: under the traits' names, the rows of chromosomes and positions are empty.
class CrossTable final : public CallTable {
 public:
  CrossTable(TableReader table, std::string samples)
      : CallTable(std::move(table)), samples_(std::move(samples)) {
    table_.next();
    const std::vector<std::string> chromosomes(table_.fields().begin(), table_.fields().end());
    while (traits_.size() < chromosomes.size() && chromosomes[traits_.size()].empty())
      traits_.push_back({table_.header()[traits_.size()]});
    take_columns_from(traits_.size());
    const auto& next = table_.peek();
    const bool has_positions =
        next.size() > traits_.size() &&
        std::ranges::all_of(std::span(next).first(traits_.size()), &std::string_view::empty) &&
        table_.next();
    for (const Index column : columns_) {
      if (chromosomes[column].empty()) {
        throw InputError(
            "{}: {} has no chromosome; in an R/qtl file, all traits come before the markers",
            table_.path(), in_quotes(table_.header()[column]));
      }
      markers.add({table_.header()[column], chromosomes[column],
                   has_positions ? position_of(table_.fields()[column]) : NAN, "", ""});
    }
  }

 private:
  void take_row() override {
    for (Index at = 0; at < traits_.size(); ++at)
      traits_[at].cells.emplace_back(table_.fields()[at]);
    lines_.push_back(table_.line());
  }
  void finish() override {
    take_cross_traits(std::move(traits_), lines_);
    if (roster.is_numbered && !samples_.empty()) name_individuals(samples_);
  }

  std::string samples_;
  std::vector<Roster::Column> traits_;
  std::vector<Index> lines_;
};

/// The columns of a fam file, and then the map's markers in its order, each as one field or two.
class PedTable final : public CallTable {
 public:
  PedTable(const std::string& path, const MarkerMap& map)
      : CallTable(TableReader(
            path, [](const auto& first) { return std::vector<std::string>(first.size()); })) {
    constexpr Index lead = 6;
    markers = map.markers();
    other_files = {map.file()};
    roster.has_families = has_gap_alleles = true;
    const Index fields = table_.header().size();
    words_ = fields == lead + markers.size() ? 1 : 2;
    if (fields != lead + words_ * markers.size()) {
      throw InputError(
          "{} has {} in a row, but the {} of {} need {}; write both files again together", path,
          count_of(fields, "field"), count_of(markers.size(), "marker"), map.file().path,
          lead + 2 * markers.size());
    }
    take_columns_from(lead);
  }

 private:
  void take_row() override {
    const auto& fields = table_.fields();
    roster.individuals.push_back({std::string(fields[0]), std::string(fields[1]), table_.line()});
    trait_.emplace_back(fields[5]);
  }
  void finish() override { roster.take_plink_trait(std::move(trait_)); }

  std::vector<std::string> trait_;
};

}  // namespace

std::unique_ptr<CallTable> table_of_individuals(TableReader table, const InputOptions& options) {
  const auto& first = table.peek();
  const Index id = table.find_column({"id", "iid"}).value_or(0);
  if (id < first.size() && first[0].empty() && first[id].empty())
    return std::make_unique<CrossTable>(std::move(table), options.samples);
  return std::make_unique<PlainTable>(std::move(table));
}

std::unique_ptr<CallTable> open_ped(const InputOptions& options) {
  std::string map = options.geno.substr(0, lower_case(options.geno).rfind(".ped")) + ".map";
  if (!std::filesystem::exists(map) && std::filesystem::exists(map + ".gz")) map += ".gz";
  return std::make_unique<PedTable>(
      options.geno,
      MarkerMap(std::filesystem::exists(map) || options.map.empty() ? map : options.map));
}

}  // namespace winnow
