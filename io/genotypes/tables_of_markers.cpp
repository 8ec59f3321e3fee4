#include <algorithm>
#include <cmath>

#include "io/genotypes/call_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// What may stand between a marker's name and its calls: HapMap's columns, and the like.
bool describes_markers(std::string_view header) {
  static const std::unordered_set<std::string> known{
      "alleles",   "chr",     "chrom",    "chromosome", "lg",       "pos",
      "position",  "bp",      "cm",       "strand",     "assembly", "assembly#",
      "assembly.", "center",  "protlsid", "assaylsid",  "panel",    "panellsid",
      "qccode",    "allele1", "allele0",  "ref",        "alt"};
  return known.contains(lower_case(header));
}

/// HapMap, BIMBAM, or a table with a column for each individual.
class TableOfMarkers final : public CallTable {
 public:
  TableOfMarkers(TableReader table, const std::string& samples) : CallTable(std::move(table)) {
    is_by_marker = true;
    const auto& header = table_.header();
    const Index lead =
        std::find_if_not(header.begin() + 1, header.end(), describes_markers) - header.begin();
    take_columns_from(lead);
    const auto find = [&](std::initializer_list<std::string_view> names) {
      return std::min(table_.find_column(names).value_or(lead), lead) % lead;
    };
    chromosome_ = find({"chr", "chrom", "chromosome", "lg"});
    position_ = find({"pos", "position", "bp"});
    if (position_ == 0) position_ = find({"cm"});
    allele_ = find({"alleles", "allele1", "alt"});
    other_allele_ = find({"allele0", "ref"});
    if (header.back().empty()) {
      name_individuals(samples);
      return;
    }
    for (const Index column : columns_)
      roster.individuals.push_back({"", header[column], table_.line()});
  }

 private:
  void take_row() override {
    const auto field = [&](Index column) { return column == 0 ? "" : table_.fields()[column]; };
    markers.add({table_.fields()[0], field(chromosome_), position_of(field(position_)),
                 field(allele_), field(other_allele_)});
  }

  // 0 if there is no such column.
  Index chromosome_;
  Index position_;
  Index allele_;
  Index other_allele_;
};

/// PLINK's traw.
class TransposedRaw final : public CallTable {
 public:
  static constexpr std::array lead{"CHR", "SNP", "(C)M", "POS", "COUNTED", "ALT"};

  explicit TransposedRaw(TableReader table) : CallTable(std::move(table)) {
    is_by_marker = true;
    take_columns_from(lead.size());
    for (const Index column : columns_)
      roster.individuals.push_back({"", table_.header()[column], table_.line()});
  }

 private:
  void take_row() override {
    const auto& fields = table_.fields();
    markers.add({fields[1], fields[0], position_of(fields[3]), fields[4], fields[5]});
    markers.note_centimorgans(fields[2]);
  }
  void finish() override { markers.settle_positions(); }
};

/// R/qtl's csvr: rows of traits, which leave the chromosome and any position empty, and then those
/// of markers.
class RotatedCross final : public CallTable {
 public:
  RotatedCross(TableReader table, const std::string& samples)
      : CallTable(std::move(table)), has_positions_(table_.header()[2].empty()) {
    is_by_marker = true;
    take_columns_from(has_positions_ ? 3 : 2);
    std::vector<Roster::Column> traits;
    const auto take = [&](const auto& fields) {
      traits.push_back(
          {std::string(fields[0]), {fields.begin() + (has_positions_ ? 3 : 2), fields.end()}});
    };
    take(table_.header());
    while (table_.peek().size() > 1 && table_.fields()[1].empty() && table_.next())
      take(table_.fields());
    take_cross_traits(std::move(traits), std::vector(width(), table_.line()));
    if (roster.is_numbered && !samples.empty()) name_individuals(samples);
  }

 private:
  void take_row() override {
    const auto& fields = table_.fields();
    markers.add({fields[0], fields[1], has_positions_ ? position_of(fields[2]) : NAN, "", ""});
  }

  bool has_positions_;
};

}  // namespace

std::unique_ptr<CallTable> table_of_markers(TableReader& table, const InputOptions& options) {
  const auto& header = table.header();
  if (header.size() < 3) return nullptr;
  if (std::ranges::starts_with(header, TransposedRaw::lead))
    return std::make_unique<TransposedRaw>(std::move(table));
  if (!header[0].empty() && header[1].empty())
    return std::make_unique<RotatedCross>(std::move(table), options.samples);
  if (table.find_column({"marker", "snp", "rs", "rs#", "rsid", "locus"}) != 0 &&
      !describes_markers(header[1]))
    return nullptr;
  return std::make_unique<TableOfMarkers>(std::move(table), options.samples);
}

}  // namespace winnow
