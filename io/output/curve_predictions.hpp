#pragma once

#include "engine/prediction/spline.hpp"
#include "io/output/prediction_table.hpp"

namespace winnow {

/// Those that `--times` names; or else eleven over the range. Throws an InputError for one outside
/// it.
std::vector<double> times_to_predict(std::span<const std::string> words, const Spline& spline,
                                     std::string_view trait);

/// A row for each individual and time, from the predictions of each of the shape's terms. It refers
/// to those.
Table curve_predictions(const CurveShape& shape, std::span<const Predictions> terms,
                        const std::vector<double>& times);

}  // namespace winnow
