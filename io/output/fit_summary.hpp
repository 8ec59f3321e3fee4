#pragma once

#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

/// The worst diagnostics, in one line.
std::string describe(const Convergence& convergence, Index chains);

/// A trait's findings, and a plain verdict on whether its chains converged.
void log_summary(const FitTables& fit, Log& log);

}  // namespace winnow
