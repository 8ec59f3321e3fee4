#include "io/input/marker_map.hpp"

#include <cmath>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"
#include "io/text/table_reader.hpp"

namespace winnow {
namespace {

/// A first row that ends in a number is data: three columns as we write them, or PLINK's four.
std::optional<std::vector<std::string>> names_if_headless(const TableReader::Fields& first) {
  if (!parse_number(first.back())) return {};
  if (first.size() == 4) return {{"chr", "marker", "genetic", "pos"}};
  return {{"marker", "chr", "pos"}};
}

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](unsigned char byte) { return std::ispunct(byte) != 0 || byte == ' '; });
  return letters;
}

}  // namespace

MarkerMap::MarkerMap(const std::string& path) {
  TableReader table(path, names_if_headless);
  const Index name = table.find_column({"marker", "snp", "name", "id", "rs", "rsid"}).value_or(0);
  const auto chromosome = table.find_column({"chr", "chrom", "chromosome", "lg"});
  auto position = table.find_column({"pos", "position", "bp"});
  if (!position) position = table.find_column({"cm", "mb", "mbp"});
  if (!chromosome || !position || name == chromosome || name == position) {
    throw InputError("{}: a map needs the columns marker, chr and pos, but has {}; rename them",
                     path, some_of(table.header()));
  }
  CommaWatch commas(table.separator());
  while (table.next()) {
    const auto& fields = table.fields();
    const auto number = parse_number(fields[*position]);
    if (!number && !is_missing(fields[*position])) {
      throw InputError("{}: the position {} is not a number; correct it, or write NA",
                       table.place(), in_quotes(fields[*position]));
    }
    if (number) commas.observe(fields[*position], [&] { return table.place(); });
    const Locus locus{std::string(is_missing(fields[*chromosome]) ? "" : fields[*chromosome]),
                      number.value_or(NAN)};
    by_letters_.emplace(letters_of(fields[name]), locus);
    if (!loci_.emplace(fields[name], locus).second) {
      throw InputError("{}: marker {} appears twice; keep one row", table.place(),
                       in_quotes(fields[name]));
    }
  }
  commas.check();
  checksum_ = table.checksum();
}

Marker MarkerMap::locate(const std::string& name) const {
  const auto at = [&](const Locus& locus) {
    return Marker{name, locus.chromosome, locus.position, "", ""};
  };
  if (const auto found = loci_.find(name); found != loci_.end()) return at(found->second);
  const std::string letters = letters_of(name);
  if (by_letters_.count(letters) == 1) return at(by_letters_.find(letters)->second);
  return {name, "", NAN, "", ""};
}

}  // namespace winnow
