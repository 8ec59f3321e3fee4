#include "io/genotypes/plain_calls.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <string>

#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

constexpr std::uint32_t no_plain_call = 4;

/// Of three bytes, such as 0/1. Without branches, so that a loop over them vectorises.
inline std::uint32_t code_of_call(std::uint32_t bytes) {
  const std::uint32_t alleles = bytes & 0xff00ffU;
  const std::uint32_t between = bytes >> 8 & 0xffU;
  const std::uint32_t other = alleles == '.' * 0x10001U ? kernels::missing_code : no_plain_call;
  const std::uint32_t code =
      (alleles & ~0x10001U) == '0' * 0x10001U ? (alleles & 1) + (alleles >> 16 & 1) : other;
  return code | (between == '/' ? 0 : no_plain_call) * (between == '|' ? 0 : 1);
}

/// Of a sample's field, or of what is left of a line.
bool starts_with_plain_call(std::string_view text) {
  if (text.size() < 4 || text[3] != ':') return false;
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, text.data(), 3);
  return code_of_call(bytes) < no_plain_call;
}

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Takes it from the front. Missing if there is none.
ShortDecimal take_decimal(std::string_view& text) {
  if (text.empty() || !is_digit(text[0]) || text[0] > '2') return missing_decimal;
  constexpr auto one = static_cast<int>(stored_one<ShortDecimal>);
  int value = (text[0] - '0') * one;
  Index length = 1;
  if (text.size() > 1 && text[1] == '.') {
    ++length;
    for (int unit = one / 10; unit > 0 && length < text.size() && is_digit(text[length]);
         unit /= 10)
      value += (text[length++] - '0') * unit;
  }
  text.remove_prefix(length);
  const bool has_ended = text.empty() || text[0] == '\t' || text[0] == ':';
  return has_ended && value <= 2 * one ? static_cast<ShortDecimal>(value) : missing_decimal;
}

}  // namespace

bool read_plain_calls(std::string_view fields, std::span<std::uint8_t> codes) {
  std::uint32_t seen = 0;
  if (fields.size() + 1 == 4 * codes.size()) {
    kernels::vectorised([&seen, text = fields.data(), out = codes.data(),
                         count = codes.size() - 1] {
      std::uint32_t all = 0;
#pragma omp simd reduction(| : all)
      for (Index at = 0; at < count; ++at) {
        std::uint32_t bytes = 0;
        std::memcpy(&bytes, text + 4 * at, 4);
        const std::uint32_t code = code_of_call(bytes) | (bytes >> 24 == '\t' ? 0 : no_plain_call);
        all |= code;
        out[at] = static_cast<std::uint8_t>(code);
      }
      seen = all;
    });
    fields.remove_prefix(fields.size() - 3);
    codes = codes.last(1);
  }
  for (std::uint8_t& code : codes) {
    if (fields.size() < 3 || (fields.size() > 3 && fields[3] != ':' && fields[3] != '\t'))
      return false;
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, fields.data(), 3);
    seen |= code = static_cast<std::uint8_t>(code_of_call(bytes));
    fields.remove_prefix(std::min(fields.find('\t', 3), fields.size() - 1) + 1);
  }
  return seen < no_plain_call && fields.empty();
}

bool read_plain_dosages(std::string_view format, std::string_view fields,
                        std::span<ShortDecimal> dosages) {
  const auto keys = std::views::split(format, ':') | std::ranges::to<std::vector<std::string>>();
  const Index place = std::ranges::find(keys, "DS") - keys.begin();
  const bool has_calls = std::ranges::contains(keys, "GT");
  if (place == keys.size() || (has_calls && keys[0] != "GT")) return false;
  for (ShortDecimal& dosage : dosages) {
    if (has_calls && !starts_with_plain_call(fields)) return false;
    for (Index passed = 0; passed < place; fields.remove_prefix(1)) {
      if (fields.empty() || fields[0] == '\t') return false;
      passed += fields[0] == ':' ? 1 : 0;
    }
    dosage = take_decimal(fields);
    if (dosage == missing_decimal) return false;
    if (fields.starts_with(':')) fields.remove_prefix(std::min(fields.find('\t'), fields.size()));
    if (!fields.empty()) fields.remove_prefix(1);
  }
  return fields.empty();
}

}  // namespace winnow
