#pragma once

#include "io/output/fit_tables.hpp"
#include "io/output/significance.hpp"

namespace winnow {

/// Records and says what a fit's Bayesian false discovery rates and permutations promise.
void add_claims(const FitTables& fit, Significance& significance, Log& log);

}  // namespace winnow
