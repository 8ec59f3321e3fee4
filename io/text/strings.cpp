#include "io/text/strings.hpp"

#include <algorithm>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "engine/indices.hpp"

namespace winnow {
namespace {

Index edit_distance(std::string_view first, std::string_view second) {
  std::vector<Index> row = indices_below(second.size() + 1);
  for (const char character : first) {
    Index diagonal = row[0]++;
    for (Index at = 0; at < second.size(); ++at) {
      const Index replaced = diagonal + (character == second[at] ? 0 : 1);
      diagonal = row[at + 1];
      row[at + 1] = std::min({replaced, diagonal + 1, row[at] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return lower;
}

std::string in_quotes(std::string_view text) {
  constexpr Index longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

std::string some_of(std::span<const std::string> names) {
  constexpr Index most = 6;
  std::string list;
  for (const std::string& name : names.first(std::min(most, names.size()))) {
    list += (list.empty() ? "" : ", ") + in_quotes(name);
  }
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::string with_commas(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string shell_text(std::span<const std::string> arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    const bool plain = !argument.empty() && std::ranges::all_of(argument, [](char byte) {
      return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
             std::string_view("-_./,=:+").contains(byte);
    });
    if (!text.empty()) text += ' ';
    text += plain ? argument : fmt::format("'{}'", boost::replace_all_copy(argument, "'", "'\\''"));
  }
  return text;
}

std::string suggestion(std::string_view typed, std::span<const std::string> names) {
  std::string nearest;
  Index least = 2 + typed.size() / 4;
  for (const std::string& name : names) {
    const Index distance = edit_distance(lower_case(typed), lower_case(name));
    if (distance >= least) continue;
    least = distance;
    nearest = fmt::format("; did you mean {}?", in_quotes(name));
  }
  return nearest;
}

}  // namespace winnow
