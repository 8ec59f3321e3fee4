#include "io/text/table_reader.hpp"

#include <algorithm>
#include <map>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index lines_ahead = 40;
constexpr Index bytes_ahead = Index{16} << 20;

bool is_comment(std::string_view line) {
  return line.starts_with("##") || line.starts_with("sep=") ||
         (line.starts_with("# ") && line.find_first_of(",;\t") == std::string_view::npos);
}

Index count_filled(const TableReader::Fields& fields) {
  return std::ranges::count_if(fields, [](std::string_view field) { return !field.empty(); });
}

bool names_a_key(const TableReader::Fields& fields) {
  return std::ranges::any_of(fields, [](std::string_view field) {
    const std::string name = lower_case(field);
    return name == "id" || name == "iid" || name == "marker";
  });
}

/// Moves a quoted field's text, in which "" is a quote, to its start. Returns its end, and leaves
/// `at` after the closing quote; returns null if there is none.
char* unquote(char*& at, const char* end) {
  char* out = at++;
  for (; at < end; *out++ = *at++) {
    if (*at != '"') continue;
    ++at;
    if (at == end || *at != '"') return out;
  }
  return nullptr;
}

}  // namespace

TableReader::TableReader(std::string path, const HeaderGuess& guess) : lines_(std::move(path)) {
  Index bytes = 0;
  for (Line line; (ahead_.size() < lines_ahead && (bytes < bytes_ahead || ahead_.size() < 5)) &&
                  read_line(line);) {
    bytes += line.text.size();
    ahead_.push_back(line);
  }
  if (ahead_.empty())
    throw InputError("{}: the file is empty; it should hold a table", this->path());

  // In this order, because decimal commas and names with spaces occur inside fields.
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    separator_ = separator;
    if (usual_width(separator) > 1) break;
  }
  // Blank-separated rows with decimal commas look comma-separated, except for their header.
  if (separator_ == ',' && !ahead_[0].text.contains(',') && split(ahead_[0], ' ') &&
      fields_.size() > 1) {
    const Index words = fields_.size();
    if (words == usual_width(' ') && ahead_.size() > 1 && split(ahead_[1], ' ') &&
        parse_number(fields_.back())) {
      separator_ = ' ';
    }
  }
  const Index width = usual_width(separator_);
  while (is_title(width)) ahead_.pop_front();
  read_header(width, guess);
}

bool TableReader::read_line(Line& line) {
  while (lines_.next()) {
    const std::string_view text = lines_.text();
    if (is_comment(text) || text.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    line.text = text;
    line.number = lines_.number();
    return true;
  }
  return false;
}

Index TableReader::usual_width(char separator) {
  std::map<Index, Index, std::greater<>> lines_of_width;
  for (const Line& line : ahead_) {
    split(line, separator);
    ++lines_of_width[fields_.size()];
  }
  return std::ranges::max_element(lines_of_width, {}, [](auto entry) { return entry.second; })
      ->first;
}

bool TableReader::split(const Line& line, char separator, Index most) {
  const bool by_blanks = separator == ' ';
  const auto separates = [=](char byte) { return by_blanks ? is_blank(byte) : byte == separator; };
  unquoted_ = by_blanks ? trim(line.text) : line.text;
  fields_.clear();
  char* end = unquoted_.data() + unquoted_.size();
  for (char* at = unquoted_.data(); at <= end; ++at) {
    rest_ = {at, end};
    if (fields_.size() == most) return true;
    while (at < end && (*at == ' ' || (by_blanks && *at == '\t'))) ++at;
    char* first = at;
    char* last = *at == '"' ? unquote(at, end) : at;
    if (last == nullptr) return false;
    while (at < end && !separates(*at)) *last++ = *at++;
    fields_.push_back(trim({first, last}));
  }
  rest_ = {};
  return true;
}

bool TableReader::is_title(Index width) {
  if (ahead_.size() < 2 || width < 2) return false;
  split(ahead_[1], separator_);
  const bool next_is_data = std::ranges::any_of(
      fields_, [](std::string_view field) { return parse_number(field).has_value(); });
  const bool next_could_be_header = !next_is_data && count_filled(fields_) + 1 >= width;
  const bool next_is_header = next_could_be_header && names_a_key(fields_);
  if (!split(ahead_[0], separator_)) return false;
  if (next_is_header && !names_a_key(fields_)) return true;
  if (fields_.size() == width - 1 && count_filled(fields_) == width - 1) {
    return next_could_be_header && fields_.size() <= 2;
  }
  if (separator_ == ' ' && fields_.size() > width) return !next_is_data;
  return fields_.size() < width - 1 ? count_filled(fields_) <= 2 || !next_is_data
                                    : count_filled(fields_) == 1 && !fields_[0].empty();
}

void TableReader::read_header(Index width, const HeaderGuess& guess) {
  // R leaves the column of row names unnamed. A trailing separator on every row looks the same,
  // but for the last field being empty.
  const bool last_is_used = std::any_of(ahead_.begin() + 1, ahead_.end(), [&](const Line& line) {
    return split(line, separator_) && fields_.size() == width && !fields_.back().empty();
  });
  take_row();
  const bool one_short = fields_.size() + 1 == width && last_is_used;
  while (fields_.size() > 1 && fields_.back().empty()) fields_.pop_back();
  if (auto names = guess ? guess(fields_) : std::nullopt) {
    header_ = std::move(*names);
    ahead_.push_front(row_);
    return;
  }
  if (one_short) header_.emplace_back();
  header_.insert(header_.end(), fields_.begin(), fields_.end());
}

std::optional<Index> TableReader::find_column(std::initializer_list<std::string_view> names) const {
  for (Index column = 0; column < header_.size(); ++column) {
    const std::string name =
        lower_case(header_[column]).substr(header_[column].starts_with('#') ? 1 : 0);
    if (std::ranges::contains(names, name)) return column;
  }
  return {};
}

bool TableReader::take_line(Line& line) {
  if (ahead_.empty()) return read_line(line);
  line = std::move(ahead_.front());
  ahead_.pop_front();
  return true;
}

bool TableReader::take_row() {
  if (!take_line(row_)) return false;
  constexpr Index most_lines_in_a_field = 20;
  for (Index joined = 0; !split(row_, separator_); ++joined) {
    Line more;
    if (joined == most_lines_in_a_field || !take_line(more)) {
      throw InputError("{}: a quote opens and never closes; remove or close it", place());
    }
    row_.text += ' ' + more.text;
  }
  return true;
}

const TableReader::Fields& TableReader::peek() {
  fields_.clear();
  if (Line line; take_line(line)) split(ahead_.emplace_front(std::move(line)), separator_);
  return fields_;
}

bool TableReader::next(Index lead, const std::function<bool(std::string_view)>& take_rest) {
  if (!take_line(row_)) return false;
  if (split(row_, separator_, lead) && !rest_.empty() && take_rest(rest_)) return true;
  ahead_.push_front(std::move(row_));
  return next();
}

bool TableReader::next() {
  if (!take_row()) return false;
  while (fields_.size() > header_.size() && fields_.back().empty()) fields_.pop_back();
  if (fields_.size() != header_.size()) {
    throw InputError(
        "{}: this row has {} but the header ({}) has {}; give every row one field per column, "
        "with NA where a value is missing",
        place(), count_of(fields_.size(), "field"), some_of(header_), header_.size());
  }
  return true;
}

}  // namespace winnow
