#pragma once

#include <cmath>
#include <map>

#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// Tells from all of a table's numbers how it is coded.
class NumberCoding {
 public:
  explicit NumberCoding(MissingCodes missing) : missing_(std::move(missing)) {}

  /// NaN if missing. `place` is called only for a message.
  template <class Place>
  double read(std::string_view text, const Place& place) {
    if (missing_.match(text) || text == "?" || text == "??") return NAN;
    const double value = parse_number(text).value_or(NAN);
    if (std::isnan(value)) refuse_text(place(), text);
    if (MissingCodes::is_usual_sentinel(value) && !missing_.were_given()) {
      if (!sentinels_.contains(value)) sentinels_[value] = place();
      return NAN;
    }
    range_ = {std::min(range_.least, value), std::max(range_.most, value)};
    has_fractions_ = has_fractions_ || value != std::floor(value);
    if ((value < 0 || value > 2) && strays_.size() < 2 && !strays_.contains(value))
      strays_[value] = place();
    return value;
  }

  /// After the last. Returns what to add to each: 1 for -1, 0 and 1. Throws an InputError where a
  /// code is in doubt.
  double settle(const std::string& path, Log& log);
  ValueRange range() const { return range_; }

 private:
  [[noreturn]] static void refuse_text(const std::string& place, std::string_view text);

  MissingCodes missing_;
  ValueRange range_{HUGE_VAL, -HUGE_VAL};
  std::map<double, std::string> sentinels_;  ///< each with its first place
  std::map<double, std::string> strays_;     ///< the first two outside 0 to 2
  bool has_fractions_ = false;
};

}  // namespace winnow
