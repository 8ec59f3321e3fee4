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

  struct Column {
    std::string name;
    std::variant<Text, Real, Count> cell;
    /// An input value, written in full, not an estimate, rounded to nine digits.
    bool verbatim = false;
  };

  static Text constant(std::string_view text) {
    return [text](Index /*row*/) { return text; };
  }
  static Real of(std::span<const double> values) {
    return [values](Index row) { return values[row]; };
  }

  Index rows = 0;
  std::vector<Column> columns;
};

}  // namespace winnow
