#include "io/genotypes/plain_calls.hpp"

#include <cstring>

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

}  // namespace winnow
