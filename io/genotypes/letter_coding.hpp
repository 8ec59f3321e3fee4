#pragma once

#include "io/genotypes/call_symbols.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

/// Whether a table's calls are letters or pairs of alleles, not counts.
bool are_letters(const CallSymbols& symbols, const MissingCodes& missing);

/// The value of each symbol, where --genotypes names them as R/qtl's read.cross does.
std::vector<double> values_of_codes(const CallSymbols& symbols, std::span<const std::string> codes,
                                    const MissingCodes& missing);

/// The alleles that each symbol stands for, in any letter case: AC, A/C, A C, IUPAC's M, or a
/// parent's letter and H.
class LetterCoding {
 public:
  static constexpr Index unknown = 0;
  static constexpr Index gap = 1;  ///< "-", which is an allele only at some markers

  /// Throws an InputError for a symbol that it cannot read.
  LetterCoding(const CallSymbols& symbols, const MissingCodes& missing);

  /// Numbered in the order of their names.
  const std::vector<std::string>& alleles() const { return alleles_; }
  const std::array<Index, 2>& pair_of(Index symbol) const { return pairs_[symbol]; }
  /// If the whole table has only two alleles: each symbol's copies of the later one. Otherwise
  /// empty.
  const std::vector<double>& values() const { return values_; }

 private:
  void count_the_later_allele(std::span<const std::string> texts);

  std::vector<std::string> alleles_;
  std::vector<std::array<Index, 2>> pairs_;
  std::vector<double> values_;
};

}  // namespace winnow
