#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

/// What a fit without a prior has chosen, and its largest effects.
void log_path(const FitTables& fit, Log& log);

/// Only which point of the path it is.
void log_choice(const Posterior& posterior, Log& log);

}  // namespace winnow
