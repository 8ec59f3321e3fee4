#include "io/text/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::optional<double> parse_number(std::string_view text) {
  if (text.size() == 1 && text[0] >= '0' && text[0] <= '9') return text[0] - '0';
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string with_point;
  if (const Index comma = text.find(','); comma != std::string_view::npos) {
    with_point = text;
    with_point[comma] = '.';
    text = with_point;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

std::string power_of_ten_text(double exponent, int digits) {
  const double beyond = exponent > -300 ? 0 : std::floor(exponent);
  std::array<char, 32> text{};
  const std::string number(text.data(),
                           std::to_chars(text.begin(), text.end(), std::pow(10, exponent - beyond),
                                         std::chars_format::general, digits)
                               .ptr);
  return beyond == 0 ? number : fmt::format("{}e{:.0f}", number, beyond);
}

bool is_missing(std::string_view text) {
  if (text.size() <= 1) return text.empty() || text == "." || text == "-";
  if (text.size() > 4) return false;
  const std::string lower = lower_case(text);
  return lower == "na" || lower == "nan" || lower == "n/a" || lower == "#n/a";
}

MissingCodes::MissingCodes(std::vector<std::string> codes) : codes_(std::move(codes)) {
  for (const std::string& code : codes_) {
    if (const auto number = parse_number(code)) numbers_.push_back(*number);
  }
}

bool MissingCodes::match(std::string_view text) const {
  if (is_missing(text)) return true;
  if (text != "none" && std::ranges::contains(codes_, text)) return true;
  return !numbers_.empty() && std::ranges::contains(numbers_, parse_number(text).value_or(NAN));
}

void ThousandsWatch::weigh_point(std::string_view number) {
  const bool has_point = number.contains('.');
  points_could_be_thousands_ = !has_point || could_be_thousands(number, '.');
  double& largest = has_point ? largest_with_point_ : largest_without_;
  largest = std::max(largest, std::abs(parse_number(number).value_or(0)));
}

void ThousandsWatch::check() const {
  if (points_could_be_thousands_ && !first_point_.empty() &&
      largest_without_ > std::max(largest_with_point_, 99.0)) {
    throw InputError(
        "{} is ambiguous: beside {}, its point could mark thousands; save the numbers with no "
        "thousands separator",
        first_point_, largest_without_);
  }
  if (example_.empty() || (surely_decimal_ && first_point_.empty())) return;
  throw InputError(
      "{} is ambiguous: its comma could mark decimals or thousands; save the numbers with "
      "decimal points and no thousands separator",
      example_);
}

bool ThousandsWatch::could_be_thousands(std::string_view number, char mark) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const Index digits = number.find(mark);
  return digits >= 1 && digits <= 3 && number.size() == digits + 4 && number[0] != '0';
}

}  // namespace winnow
