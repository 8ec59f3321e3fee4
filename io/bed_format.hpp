#pragma once

#include <string_view>

#include "kernels/tile.hpp"

namespace winnow {

/// The last byte says that the file is marker-major.
inline constexpr std::string_view bed_magic{"\x6c\x1b\x01"};

constexpr Index bed_column_bytes(Index individuals) { return divide_up(individuals, 4); }

}  // namespace winnow
