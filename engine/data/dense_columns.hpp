#pragma once

#include "engine/data/columns.hpp"
#include "engine/data/short_decimal.hpp"
#include "engine/parallel/shared_array.hpp"

namespace winnow {

/// Real-valued predictors, such as dosages, as doubles or ShortDecimals. `values` holds columns of
/// padded_rows(rows) entries one after another.
template <class Stored>
std::unique_ptr<Columns> dense_columns(Index rows, SharedArray<Stored> values);

}  // namespace winnow
