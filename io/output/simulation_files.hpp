#pragma once

#include <string>

#include "engine/simulation/simulate.hpp"

namespace winnow {

/// Simulates into PREFIX.bed, .bim, .fam, .pheno.csv, .truth.tsv and, where there are any,
/// .covar.csv and .truth_pairs.tsv.
void write_simulation(const SimulationOptions& options, const std::string& prefix);

/// Of the genotypes, traits and covariates: that one, or one for each study.
std::vector<std::string> sample_prefixes(const SimulationOptions& options,
                                         const std::string& prefix);

}  // namespace winnow
