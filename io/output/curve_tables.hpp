#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// A longitudinal fit's markers, and any effect curves; and in the HDF5 file alone, each term as
/// `predict` needs it.
void add_curve_tables(const FitTables& fit, ResultFiles& files);

void log_curves(const FitTables& fit, Log& log);

}  // namespace winnow
