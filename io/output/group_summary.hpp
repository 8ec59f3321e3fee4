#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

/// What a sampler of groups or of rows has found: the likeliest groups, the largest medians, the
/// best model and the correlations with other traits.
void log_groups_and_rows(const FitTables& fit, Log& log);

}  // namespace winnow
