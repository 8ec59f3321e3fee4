#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

// What a sampler of groups or of rows has found.
/// For all its traits: the likeliest groups, and the best model.
void log_joint_selection(const FitTables& fit, Log& log);
/// For one: the largest medians, and the correlations with the others.
void log_own_effects(const FitTables& fit, Log& log);

}  // namespace winnow
