#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace winnow {

/// A finite number, written with a decimal point or comma.
std::optional<double> parse_number(std::string_view text);

/// 10^exponent to so many digits, also below the smallest double.
std::string power_of_ten_text(double exponent, int digits);

/// Empty, NA, N/A, #N/A, NaN, "." or "-", in any letter case.
bool is_missing(std::string_view text);

/// What `--missing` or `--missing-call` says: further codes for a missing value, or "none".
class MissingCodes {
 public:
  MissingCodes() = default;
  explicit MissingCodes(std::vector<std::string> codes);

  /// Once the user has spoken, -9 and -999 are values unless named.
  bool were_given() const { return !codes_.empty(); }
  bool match(std::string_view text) const;

  static bool is_usual_sentinel(double value) { return value == -9 || value == -999; }

 private:
  std::vector<std::string> codes_;
  std::vector<double> numbers_;
};

/// Watches a column for commas and points that could as well separate thousands as decimals.
class ThousandsWatch {
 public:
  /// A semicolon between fields is itself a sign of decimal commas.
  explicit ThousandsWatch(char separator)
      : surely_decimal_(separator == ';'), points_could_be_thousands_(separator != ',') {}

  /// `place` is called only to note a doubtful number.
  template <class Place>
  void observe(std::string_view number, const Place& place) {
    if (number.contains('.') && first_point_.empty())
      first_point_ = place() + ": '" + std::string(number) + "'";
    if (points_could_be_thousands_) weigh_point(number);
    if (!number.contains(',')) return;
    if (example_.empty()) example_ = place() + ": '" + std::string(number) + "'";
    surely_decimal_ = surely_decimal_ || !could_be_thousands(number, ',');
  }
  /// Throws an InputError if those seen were ambiguous.
  void check() const;

 private:
  static bool could_be_thousands(std::string_view number, char mark);
  void weigh_point(std::string_view number);

  bool surely_decimal_;
  bool points_could_be_thousands_;
  double largest_with_point_ = 0;
  double largest_without_ = 0;
  std::string first_point_;
  std::string example_;
};

}  // namespace winnow
