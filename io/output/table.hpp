#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// Result rows, described once for the text table and the HDF5 group. Cells are computed as they
/// are written. Empty text and NaN are missing.
struct Table {
  using Text = std::function<std::string_view(Index row)>;
  using Real = std::function<double(Index row)>;
  using Count = std::function<std::int64_t(Index row)>;

  enum class Style {
    rounded,      ///< to nine digits
    verbatim,     ///< an input value
    power_of_ten  ///< cells are its logarithms, so that text can hold what a double cannot
  };

  struct Column {
    std::string name;
    std::variant<Text, Real, Count> cell;
    Style style = Style::rounded;
  };

  static Text constant(std::string_view text) {
    return [text](Index /*row*/) { return text; };
  }
  static Real of(std::span<const double> values) {
    return [values](Index row) { return values[row]; };
  }

  /// The columns "p" and "neg_log10_p".
  void add_p_values(const Real& log10_p) {
    columns.push_back({"p", log10_p, Style::power_of_ten});
    columns.push_back({"neg_log10_p", Real([=](Index row) { return -log10_p(row); })});
  }

  Index rows = 0;
  std::vector<Column> columns;
};

}  // namespace winnow
