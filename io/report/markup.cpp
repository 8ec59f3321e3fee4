#include "io/report/markup.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::string heading_of(std::string column) {
  static const std::map<std::string, std::string> known{{"pip", "PIP"},
                                                        {"lod", "LOD"},
                                                        {"neg_log10_p", "p"},
                                                        {"p_adjusted", "adjusted p"},
                                                        {"q_value", "q"},
                                                        {"sd", "SD"},
                                                        {"rhat", "R-hat"},
                                                        {"ess", "effective draws"},
                                                        {"n_markers", "markers"},
                                                        {"mse", "squared error"},
                                                        {"auc", "AUC"},
                                                        {"lower", "2.5%"},
                                                        {"upper", "97.5%"},
                                                        {"pos", "position"},
                                                        {"frequency", "selection frequency"}};
  if (known.contains(column)) return known.at(column);
  std::ranges::replace(column, '_', ' ');
  return column;
}

std::string cell_of(const StoredRows& row, const std::string& column) {
  if (row.holds_text(column)) return escaped(shortened(row.text(column)));
  const double value = row.number(column);
  if (std::isnan(value)) return "";
  if (column == "neg_log10_p") return power_of_ten_text(-value, 2);
  if (column == "pip" || column == "q_value" || column == "rhat")
    return fmt::format("{:.3f}", value);
  if (column == "start" || column == "end" || column.starts_with("pos"))
    return value == std::floor(value) ? figure_text(value) : fmt::format("{:.6g}", value);
  return figure_text(value);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    if (std::string_view("<>&\"'").contains(byte)) {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      safe += byte != '\n' && static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
  }
  return safe;
}

std::string shortened(std::string_view text, Index most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  while (most_bytes > 0 && (text[most_bytes] & 0xc0) == 0x80) --most_bytes;
  return std::string(text.substr(0, most_bytes)) + "…";
}

std::string figure_text(double value) {
  if (const bool is_in_thousands = std::abs(value) >= 999.5 && std::abs(value) < 1e12;
      !is_in_thousands)
    return fmt::format("{:.3g}", value + 0.0);
  return (value < 0 ? "-" : "") + with_commas(std::llround(std::abs(value)));
}

std::string in_words(std::span<const std::string> items) {
  constexpr Index most = 12;
  std::string text;
  for (Index at = 0; at < std::min(items.size(), most); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += shortened(items[at]);
  }
  return items.size() > most ? fmt::format("{} and {} more", text, items.size() - most) : text;
}

std::string figure(std::string_view drawing, std::string_view caption, bool is_wide) {
  return fmt::format(
      "<figure{}>{}<figcaption>{} <button>Save as SVG</button></figcaption></figure>\n",
      is_wide ? " class=\"wide\"" : "", drawing, escaped(caption));
}

std::string html_table(const StoredRows& rows, std::span<const Index> shown,
                       std::initializer_list<const char*> columns, std::string_view caption) {
  if (shown.empty()) return "";
  std::string head;
  std::vector<std::string> lines(shown.size());
  for (const std::string column : columns) {
    if (!rows.has(column)) continue;
    std::vector<std::string> cells(shown.size());
    std::ranges::transform(shown, cells.begin(),
                           [&](Index at) { return cell_of(rows.row(at), column); });
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    const std::string_view kind = rows.holds_text(column) ? " class=\"text\"" : "";
    head += fmt::format("<th{}>{}</th>", kind, heading_of(column));
    for (Index at = 0; at < cells.size(); ++at)
      lines[at] += fmt::format("<td{}>{}</td>", kind, cells[at]);
  }
  const std::string mark = rows.first_of({"significant", "selected"});
  std::string body;
  bool has_marks = false;
  for (Index at = 0; at < shown.size(); ++at) {
    const bool is_marked = rows.number(mark, shown[at]) == 1;
    has_marks = has_marks || is_marked;
    body += fmt::format("<tr{}>{}</tr>\n", is_marked ? " class=\"marked\"" : "", lines[at]);
  }
  return fmt::format(
      "<div "
      "class=\"wide\"><table><caption>{}{}</caption><thead><tr>{}</tr></thead><tbody>\n{}</tbody></"
      "table></div>\n",
      escaped(caption), has_marks ? fmt::format(" Marked rows are {}.", mark) : "", head, body);
}

}  // namespace winnow
