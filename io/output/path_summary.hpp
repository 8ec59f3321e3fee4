#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

/// What a fit without a prior has chosen, and its largest effects.
void log_path(const FitTables& fit, Log& log);

}  // namespace winnow
