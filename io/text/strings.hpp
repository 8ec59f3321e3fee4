#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kernels/tile.hpp"

namespace winnow {

constexpr bool is_blank(char character) { return character == ' ' || character == '\t'; }
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// In single quotes, and cut short if long: for messages.
std::string in_quotes(std::string_view text);
/// The first few, quoted.
std::string some_of(std::span<const std::string> names);
std::string with_commas(Index count);
/// Such as "1 marker" or "1,200 markers".
std::string count_of(Index count, std::string_view noun);

/// The arguments as they could be typed into a shell again.
std::string shell_text(std::span<const std::string> arguments);

/// "; did you mean 'x'?" if one of `names` is close to `typed`, else nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> names);

}  // namespace winnow
