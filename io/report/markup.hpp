#pragma once

#include "io/report/stored_rows.hpp"

namespace winnow {

// What these return is markup. What they take is plain text, unless it says otherwise.

std::string escaped(std::string_view text);
/// Cut at a character, if it is longer.
std::string shortened(std::string_view text, Index most_bytes = 48);
/// To three digits, or whole with commas. Plain text.
std::string figure_text(double value);
/// Such as "a, b and c". Plain text.
std::string in_words(std::span<const std::string> items);

/// `drawing` is markup.
std::string figure(std::string_view drawing, std::string_view caption, bool is_wide = false);
/// Those of the columns that hold anything in the rows shown. A row that is selected or significant
/// is marked.
std::string html_table(const StoredRows& rows, std::span<const Index> shown,
                       std::initializer_list<const char*> columns, std::string_view caption);

}  // namespace winnow
