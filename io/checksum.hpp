#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace winnow {

struct InputFile {
  std::string role;  ///< the option that named it
  std::string path;
  std::uint64_t checksum = 0;
};

/// XXH3, 64 bits.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed);

}  // namespace winnow
