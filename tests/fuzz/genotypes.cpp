#include <cstdint>
#include <fstream>

#include <fmt/format.h>

#include "tests/support/genotype_reading.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names

/// Seeds the corpus, which is the working folder.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  for (int number = 0; const std::string_view sample : winnow::test::sample_genotype_files())
    std::ofstream(fmt::format("sample-{}", number++)) << sample;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  winnow::test::read_genotypes({reinterpret_cast<const char*>(bytes), count});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
