#include "io/genotypes/letter_coding.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>

#include "engine/data/cross.hpp"
#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using Alleles = std::array<std::string, 2>;

[[noreturn]] void refuse_symbol(const CallSymbols::Symbol& symbol) {
  throw InputError(
      "{}: {} is no call that fits the others; correct it, name it in --missing-call, or name the "
      "three calls as in --genotypes A,H,B",
      symbol.place, in_quotes(symbol.text));
}

/// In upper case; empty if it is missing. A gap may be an allele.
std::string plain_text(const CallSymbols::Symbol& symbol, const MissingCodes& missing) {
  const std::string text = boost::to_upper_copy(symbol.text);
  if (text == "-") return "--";
  return missing.match(symbol.text) || text == "N" || text == "?" || text == "-9" ? "" : text;
}

/// Their two letters, if single letters are those of a cross: at most two, and H between them. A
/// and B may have C and D too.
std::optional<Alleles> parents_of(std::string letters) {
  const auto are_among = [&](std::string_view some) {
    return letters.find_first_not_of(some) == std::string::npos;
  };
  if (are_among("ABHCD") && letters.find_first_of("BH") != std::string::npos)
    return Alleles{"A", "B"};
  std::erase(letters, 'H');
  if (letters.size() != 2 || !are_among("ABCDEFGIJKLMOPQRSTUVWXYZ")) return {};
  return Alleles{letters.substr(0, 1), letters.substr(1)};
}

/// Unlike the words of "no call".
bool could_be_an_allele(std::string_view text) {
  return text.size() < 2 ||
         text.find_first_not_of("ACGTN0123456789+-*") == std::string_view::npos || text == "INS" ||
         text == "DEL" || (text.starts_with('<') && text.ends_with('>'));
}

/// An allele that was not seen is empty. Beside a slash or a bar, 0 is an allele, as in a VCF.
std::optional<Alleles> alleles_of(const std::string& text) {
  static const std::map<char, std::string> iupac{{'R', "AG"}, {'Y', "CT"}, {'S', "CG"}, {'W', "AT"},
                                                 {'K', "GT"}, {'M', "AC"}, {'0', "+-"}};
  if (text.size() == 1 && iupac.contains(text[0])) return alleles_of(iupac.at(text[0]));
  if (text.size() == 1 && std::string_view("ACGTID+").contains(text[0])) return Alleles{text, text};
  const Index between = text.find_first_of("/|: \t,;");
  if (between == std::string::npos && text.size() != 2) return {};
  Alleles alleles = between == std::string::npos
                        ? Alleles{text.substr(0, 1), text.substr(1)}
                        : Alleles{text.substr(0, between), text.substr(between + 1)};
  for (std::string& allele : alleles) {
    if (allele.find_first_of("/|: ") != std::string::npos || !could_be_an_allele(allele)) return {};
    if (allele == "N" || allele == "." || allele == "?" ||
        (allele == "0" && text.find_first_of("/|") == std::string::npos))
      allele.clear();
  }
  return alleles;
}

std::set<char> single_letters(std::span<const std::string> texts) {
  std::set<char> letters;
  for (const std::string& text : texts) {
    if (text.size() == 1) letters.insert(text[0]);
  }
  return letters;
}

bool is_beside_a_gap(const std::array<Index, 2>& pair) {
  return std::min(pair[0], pair[1]) == LetterCoding::gap && pair[0] != pair[1];
}

}  // namespace

bool are_letters(const CallSymbols& symbols, const MissingCodes& missing) {
  std::ptrdiff_t balance = 0;
  for (const auto& [text, place] : symbols.all()) {
    if (missing.match(text)) continue;
    const bool is_pair_of_digits =
        text.size() == 2 && text.find_first_not_of("01234") == std::string::npos;
    balance += parse_number(text) && (!is_pair_of_digits || symbols.all().size() > 18) ? -1 : 1;
  }
  return balance > 0;
}

std::vector<double> values_of_codes(const CallSymbols& symbols, std::span<const std::string> codes,
                                    const MissingCodes& missing) {
  constexpr std::array<double, 5> of_code{0, 1, 2, not_second_homozygote, not_first_homozygote};
  if (codes.size() < 2 || codes.size() > of_code.size())
    throw InputError(
        "--genotypes needs two to five codes: for 0, 1 and 2 copies, for not 2, and for not 0");
  std::vector<double> values;
  for (const CallSymbols::Symbol& symbol : symbols.all()) {
    auto found = std::ranges::find(codes, symbol.text);
    if (found == codes.end()) found = std::ranges::find(codes, lower_case(symbol.text), lower_case);
    if (found == codes.end() && !missing.match(symbol.text))
      throw InputError(
          "{}: {} is not among --genotypes; correct it, add it, or name it in --missing-call",
          symbol.place, in_quotes(symbol.text));
    values.push_back(found == codes.end() ? NAN : of_code[found - codes.begin()]);
  }
  return values;
}

LetterCoding::LetterCoding(const CallSymbols& symbols, const MissingCodes& missing)
    : alleles_{"", "-"} {
  std::vector<std::string> texts;
  for (const CallSymbols::Symbol& symbol : symbols.all())
    texts.push_back(plain_text(symbol, missing));
  const std::set<char> letters = single_letters(texts);
  const std::optional<Alleles> parents = parents_of({letters.begin(), letters.end()});
  std::vector<Alleles> named;
  std::set<std::string> distinct;
  for (Index at = 0; at < texts.size(); ++at) {
    const std::string& text = texts[at];
    std::optional<Alleles> own = text.empty() ? Alleles{} : alleles_of(text);
    if (parents && text.size() == 1)
      own = std::ranges::contains(*parents, text) ? Alleles{text, text} : *parents;
    if (!own || (text == "0" && !letters.contains('+'))) refuse_symbol(symbols.all()[at]);
    named.push_back(*own);
    distinct.insert(own->begin(), own->end());
  }
  std::ranges::copy_if(distinct, std::back_inserter(alleles_),
                       [](const std::string& allele) { return !allele.empty() && allele != "-"; });
  const auto number_of = [&](const std::string& allele) -> Index {
    if (allele.empty() || allele == "-") return allele.empty() ? unknown : gap;
    return std::lower_bound(alleles_.begin() + 2, alleles_.end(), allele) - alleles_.begin();
  };
  for (const Alleles& own : named) pairs_.push_back({number_of(own[0]), number_of(own[1])});

  if (alleles_.size() != 4 || distinct.contains("+") ||
      std::ranges::any_of(pairs_, is_beside_a_gap))
    return;
  count_the_later_allele(texts);
}

void LetterCoding::count_the_later_allele(std::span<const std::string> texts) {
  for (Index at = 0; const auto& [first, second] : pairs_) {
    double value = std::min(first, second) <= gap ? NAN : static_cast<double>(first + second - 4);
    if (value == 1 && texts[at] == "C") value = not_first_homozygote;
    if (value == 1 && texts[at] == "D") value = not_second_homozygote;
    values_.push_back(value);
    ++at;
  }
}

}  // namespace winnow
