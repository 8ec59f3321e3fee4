#pragma once

#include <span>
#include <string_view>

#include "kernels/tile.hpp"

namespace winnow {

/// The samples' fields of a VCF line, if each starts with a diploid call of the first two alleles
/// or none. False leaves the line to htslib.
bool read_plain_calls(std::string_view fields, std::span<std::uint8_t> codes);

}  // namespace winnow
