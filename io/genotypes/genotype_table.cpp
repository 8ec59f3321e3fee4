#include <utility>

#include "engine/error.hpp"
#include "io/genotypes/call_table.hpp"
#include "io/genotypes/converted_genotypes.hpp"
#include "io/genotypes/letter_coding.hpp"
#include "io/genotypes/number_coding.hpp"
#include "io/genotypes/spooled_rows.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// What a call means shows only in the whole table. So its cells wait as the numbers of their
/// symbols, a byte each; or if those are too many, it is read again into doubles.
class GenotypeTable final : public ConvertedGenotypes {
 public:
  GenotypeTable(const InputOptions& options, Log& log)
      : options_(options), log_(log), missing_(options.missing_calls) {
    if (!read_bytes()) read_doubles();
    refuse_a_summary();
    if (!options.samples.empty() && table_->other_files.empty())
      throw InputError("{} names its individuals itself; leave out --samples", options.geno);
    if (split_markers_ > 0)
      log.line("{}: a marker for each minor allele at {} with several", options.geno,
               count_of(split_markers_, "site"));
    roster_ = std::move(table_->roster);
    is_cross_ = table_->is_cross;
    files_ = table_->other_files;
    files_.insert(files_.begin(), {"geno", options.geno, table_->checksum()});
    table_.reset();
    finish(options.map, log);
  }

 private:
  void open() {
    table_ = CallTable::open(options_);
    if (table_->width() > 0) return;
    throw InputError(
        "{}: found no calls; a genotype table has a header, then a row for each individual with "
        "its id and its calls",
        options_.geno);
  }

  /// A spreadsheet's last row would pass for an individual or a marker.
  void refuse_a_summary() const {
    if (table_->markers.size() == 0 || table_->roster.size() == 0) return;
    for (const std::string_view name : {table_->markers[table_->markers.size() - 1].name,
                                        std::string_view(table_->roster.individuals.back().id)}) {
      if (!std::ranges::contains(std::array{"total", "sum", "mean", "average"}, lower_case(name)))
        continue;
      throw InputError(
          "{}: its last row or column, {}, seems to sum up the others; delete or rename it",
          options_.geno, in_quotes(name));
    }
  }

  bool read_bytes() {
    open();
    SpooledRows<std::uint8_t> rows(table_->width());
    for (std::vector<std::uint8_t> row(table_->width()); table_->next(symbols_, row);
         rows.add(row)) {
      if (symbols_.all().size() > CallSymbols::most_in_a_byte) return false;
    }
    convert(rows);
    return true;
  }

  void read_doubles() {
    open();
    const bool has_numbers = options_.genotype_codes.empty() && !are_letters(symbols_, missing_);
    NumberCoding numbers(missing_);
    SpooledRows<double> rows(table_->width());
    for (std::vector<double> row(table_->width()); table_->next(); rows.add(row)) {
      for (Index at = 0; at < row.size(); ++at) {
        const auto place = [&] { return table_->place(at); };
        row[at] = has_numbers ? numbers.read(table_->call(at), place)
                              : static_cast<double>(symbols_.number_of(table_->call(at), place));
      }
    }
    if (!has_numbers) return convert(rows);
    numbers.settle(options_.geno, log_);
    value_range_ = numbers.range();
    rows.for_each(table_->is_by_marker,
                  [&](Index at, auto values) { add_values(counted(at), values); });
  }

  /// Numbers count an allele that the file names, but not one of a list.
  Marker counted(Index at) const {
    Marker marker = table_->markers[at];
    if (marker.other_allele.empty()) marker.allele = "";
    return marker;
  }

  template <class Cell>
  void convert(const SpooledRows<Cell>& rows) {
    if (!options_.genotype_codes.empty())
      return add_all(rows, values_of_codes(symbols_, options_.genotype_codes, missing_), {});
    if (are_letters(symbols_, missing_)) {
      const LetterCoding letters(symbols_, missing_);
      if (!letters.values().empty()) {
        log_.line("{}: effects are per copy of {}", options_.geno, letters.alleles().back());
        return add_all(rows, letters.values(), std::span(letters.alleles()).last(2));
      }
      return rows.for_each(table_->is_by_marker, [&](Index at, auto cells) {
        add_alleles(table_->markers[at], letters, cells);
      });
    }
    NumberCoding numbers(missing_);
    std::vector<double> values;
    for (const CallSymbols::Symbol& symbol : symbols_.all())
      values.push_back(numbers.read(symbol.text, [&] { return symbol.place; }));
    for (const double shift = numbers.settle(options_.geno, log_); double& value : values)
      value += shift;
    value_range_ = numbers.range();
    add_all(rows, values, {});
  }

  template <class Cell>
  void add_all(const SpooledRows<Cell>& rows, std::span<const double> of_symbol,
               std::span<const std::string> alleles) {
    const bool are_calls = std::ranges::all_of(of_symbol, [](double value) {
      return value == 0 || value == 1 || value == 2 || std::isnan(value);
    });
    code_of_.clear();
    for (const double value : of_symbol)
      code_of_.push_back(are_calls && !std::isnan(value) ? static_cast<std::uint8_t>(value)
                                                         : kernels::missing_code);
    std::vector<double> values;
    rows.for_each(table_->is_by_marker, [&](Index at, std::span<const Cell> cells) {
      Marker marker = counted(at);
      if (!alleles.empty())
        std::tie(marker.other_allele, marker.allele) = std::tie(alleles[0], alleles[1]);
      if (are_calls) return add_codes(marker, cells);
      values.clear();
      for (const Cell cell : cells) values.push_back(of_symbol[static_cast<Index>(cell)]);
      add_values(marker, values);
    });
  }

  template <class Cell>
  void add_codes(const Marker& marker, std::span<const Cell> cells) {
    codes_.resize(cells.size());
    std::ranges::transform(cells, codes_.begin(), [code_of = code_of_.data()](Cell cell) {
      return code_of[static_cast<Index>(cell)];
    });
    add_calls(marker, codes_);
  }

  /// Each allele but the most frequent is counted, as PLINK counts the minor one.
  template <class Cell>
  void add_alleles(Marker marker, const LetterCoding& letters, std::span<const Cell> cells) {
    code_of_.resize(symbols_.all().size());
    counts_.resize(code_of_.size());
    std::vector<Index> present;
    for (const Cell cell : cells) {
      if (counts_[static_cast<Index>(cell)]++ == 0) present.push_back(static_cast<Index>(cell));
    }
    const bool has_gap =
        table_->has_gap_alleles || marker.allele.contains('-') ||
        (marker.allele.empty() && letters.alleles().size() > 2 && letters.alleles()[2] == "+");
    std::map<Index, Index> copies;
    std::erase_if(present, [&](Index symbol) {
      const Index count = std::exchange(counts_[symbol], 0);
      code_of_[symbol] = kernels::missing_code;
      if (std::ranges::min(letters.pair_of(symbol)) <=
          (has_gap ? LetterCoding::unknown : LetterCoding::gap))
        return true;
      for (const Index allele : letters.pair_of(symbol)) copies[allele] += count;
      return false;
    });
    marker.allele = marker.other_allele = ".";
    if (!copies.empty()) {
      const auto major = std::ranges::max_element(
          copies, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
      marker.other_allele = letters.alleles()[major->first];
      copies.erase(major);
    }
    split_markers_ += copies.size() > 1 ? 1 : 0;
    if (copies.empty()) copies[LetterCoding::unknown] = 0;
    for (const auto& [allele, count] : copies) {
      if (count > 0) marker.allele = letters.alleles()[allele];
      for (const Index symbol : present)
        code_of_[symbol] = std::ranges::count(letters.pair_of(symbol), allele);
      add_codes(marker, cells);
    }
  }

  // While it is read:
  const InputOptions& options_;
  Log& log_;
  MissingCodes missing_;
  std::unique_ptr<CallTable> table_;
  CallSymbols symbols_;
  std::vector<std::uint8_t> code_of_;  ///< by symbol
  std::vector<Index> counts_;          ///< the same
  std::vector<std::uint8_t> codes_;
  Index split_markers_ = 0;
};

}  // namespace

std::unique_ptr<GenotypeFile> open_genotype_table(const InputOptions& options, Log& log) {
  return std::make_unique<GenotypeTable>(options, log);
}

}  // namespace winnow
