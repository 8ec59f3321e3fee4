#pragma once

#include <span>
#include <string_view>

#include "engine/data/short_decimal.hpp"
#include "kernels/tile.hpp"

namespace winnow {

/// The samples' fields of a VCF line, if each starts with a diploid call of the first two alleles
/// or none. False leaves the line to htslib.
bool read_plain_calls(std::string_view fields, std::span<std::uint8_t> codes);

/// The same, if each has a dosage from 0 to 2, of at most four decimals, and any call is as plain.
bool read_plain_dosages(std::string_view format, std::string_view fields,
                        std::span<ShortDecimal> dosages);

}  // namespace winnow
