#include "io/output/text_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/text/numbers.hpp"

namespace winnow {
namespace {

/// A spreadsheet would run such text; an apostrophe before it prevents that.
bool looks_like_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@").contains(text[0]) && !parse_number(text);
}

void append_text(std::string_view text, char separator, std::string& out) {
  const bool needs_quotes =
      std::ranges::any_of(text, [=](char byte) { return byte == separator || byte == '"'; });
  if (needs_quotes) out += '"';
  if (looks_like_formula(text)) out += '\'';
  for (const char byte : text.empty() ? "NA" : text) {
    if (byte == '"') out += '"';
    out += byte;
  }
  if (needs_quotes) out += '"';
}

template <class... Format>
void append_number(std::string& out, Format... format) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), format...).ptr);
}

void append_real(double value, Table::Style style, std::string& out) {
  if (std::isnan(value)) {
    out += "NA";
  } else if (style == Table::Style::power_of_ten) {
    out += power_of_ten_text(value, 9);
  } else if (style == Table::Style::rounded) {
    append_number(out, value + 0.0, std::chars_format::general, 9);
  } else if (value == std::trunc(value) && std::abs(value) < 1e15) {
    append_number(out, static_cast<std::int64_t>(value));
  } else {
    append_number(out, value);
  }
}

}  // namespace

void TextTable::append(const Table& table) {
  std::string text;
  const auto append_line = [&](auto append_cell) {
    for (const Table::Column& column : table.columns) {
      append_cell(column);
      text += separator_;
    }
    text.back() = '\n';
    file_.write(text);
    text.clear();
  };
  if (!has_header_)
    append_line([&](const auto& column) { append_text(column.name, separator_, text); });
  has_header_ = true;
  for (Index row = 0; row < table.rows; ++row) {
    append_line([&](const Table::Column& column) {
      if (const auto* cell = std::get_if<Table::Text>(&column.cell)) {
        append_text((*cell)(row), separator_, text);
      } else if (const auto* real = std::get_if<Table::Real>(&column.cell)) {
        append_real((*real)(row), column.style, text);
      } else {
        append_number(text, std::get<Table::Count>(column.cell)(row));
      }
    });
  }
}

}  // namespace winnow
