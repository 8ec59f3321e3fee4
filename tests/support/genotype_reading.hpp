#pragma once

#include <span>
#include <string_view>

namespace winnow::test {

/// Small files of every format, whose first byte chooses the name and the options under which the
/// rest is read.
std::span<const std::string_view> sample_genotype_files();

/// Opens and loads one. False if it is refused with an InputError; any other failure is a fault.
bool read_genotypes(std::string_view bytes);

}  // namespace winnow::test
