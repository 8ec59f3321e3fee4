#pragma once

#include "io/genotypes/genotype_file.hpp"
#include "io/input/input_options.hpp"

namespace winnow {

/// Who passes --keep and --remove. Adds the lists that it read to `files`.
std::vector<bool> filter_individuals(const Roster& genotyped, const InputOptions& options,
                                     std::vector<InputFile>& files, Log& log);

/// The markers that pass --chr, --extract and --exclude.
std::vector<Index> filter_markers(const MarkerTable& markers, const InputOptions& options,
                                  std::vector<InputFile>& files, Log& log);

}  // namespace winnow
