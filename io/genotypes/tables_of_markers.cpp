#include <algorithm>
#include <cmath>

#include "io/genotypes/call_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// What may stand between a marker's name and its calls: HapMap's columns, and the like.
bool describes_markers(std::string_view header) {
  static const std::unordered_set<std::string> known{
      "alleles",  "chr",       "chrom",  "chromosome", "lg",        "pos",       "position",
      "bp",       "cm",        "strand", "assembly",   "assembly#", "assembly.", "center",
      "protlsid", "assaylsid", "panel",  "panellsid",  "qccode",    "allele1",   "allele0",
      "ref",      "alt",       "(c)m",   "counted"};
  return known.contains(lower_case(header));
}

bool is_traw(const TableReader& table) {
  return std::ranges::starts_with(table.header(),
                                  std::array{"CHR", "SNP", "(C)M", "POS", "COUNTED", "ALT"});
}

/// HapMap, BIMBAM, PLINK's traw, or a table with a column for each individual.
class TableOfMarkers final : public CallTable {
 public:
  TableOfMarkers(TableReader table, const std::string& samples)
      : CallTable(std::move(table)), name_(is_traw(table_) ? 1 : 0) {
    is_by_marker = true;
    const auto& header = table_.header();
    const Index lead =
        std::find_if_not(&header[name_] + 1, header.data() + header.size(), describes_markers) -
        header.data();
    take_columns_from(lead);
    const auto find = [&](std::initializer_list<std::string_view> names) {
      const auto column = table_.find_column(names);
      return column < lead && column != name_ ? column : std::nullopt;
    };
    chromosome_ = find({"chr", "chrom", "chromosome", "lg"});
    centimorgans_ = find({"cm", "(c)m"});
    position_ = find({"pos", "position", "bp"}).or_else([this] { return centimorgans_; });
    allele_ = find({"alleles", "allele1", name_ > 0 ? "counted" : "alt"});
    other_allele_ = find({"allele0", name_ > 0 ? "alt" : "ref"});
    if (header.back().empty()) {
      name_individuals(samples);
      return;
    }
    for (const Index column : columns_)
      roster.individuals.push_back({"", header[column], table_.line()});
  }

 private:
  using Column = std::optional<Index>;

  void take_row() override {
    const auto field = [&](Column column) { return column ? table_.fields()[*column] : ""; };
    markers.add({field(name_), field(chromosome_), position_of(field(position_)), field(allele_),
                 field(other_allele_)});
    if (centimorgans_) markers.note_centimorgans(field(centimorgans_));
  }
  void finish() override { markers.settle_positions(); }

  Index name_;
  Column chromosome_;
  Column position_;
  Column centimorgans_;
  Column allele_;
  Column other_allele_;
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
  if (!header[0].empty() && header[1].empty())
    return std::make_unique<RotatedCross>(std::move(table), options.samples);
  if (table.find_column({"marker", "snp", "rs", "rs#", "rsid", "locus"}) != 0 &&
      !describes_markers(header[1]) && !is_traw(table))
    return nullptr;
  return std::make_unique<TableOfMarkers>(std::move(table), options.samples);
}

}  // namespace winnow
