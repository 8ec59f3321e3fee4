#pragma once

#include <array>

#include "io/input/trend_data.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

inline constexpr std::array<std::string_view, 3> trend_tables{"parameters", "curves",
                                                              "predictions"};

/// Writes those, and says what was found.
void write_trend(const TrendData& data, const Trend& trend, ResultFiles& files, Log& log);

}  // namespace winnow
