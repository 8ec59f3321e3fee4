#pragma once

#include "engine/summaries/chain_pool.hpp"
#include "io/log.hpp"
#include "io/output/fit_tables.hpp"

namespace winnow {

/// The worst diagnostics, in one line.
std::string describe(const Convergence& convergence);

/// A trait's findings, and a plain verdict on whether its fit converged. What several traits
/// share is told before the one that `opens_a_fit`.
void log_summary(const FitTables& fit, const ConvergenceLimits& limits, bool opens_a_fit, Log& log);

}  // namespace winnow
