#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace winnow {

inline constexpr std::string_view result_format = "winnow-result";
inline constexpr std::int64_t result_format_version = 1;

/// In the order of Term::Kind.
inline constexpr std::array<std::string_view, 4> term_kinds{"numeric", "reference", "fixed",
                                                            "random"};

}  // namespace winnow
