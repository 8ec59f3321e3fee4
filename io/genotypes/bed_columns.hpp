#pragma once

#include "io/disk_file.hpp"
#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// From a file that has markers of so many `individuals` as a bed has them, after `offset` bytes.
LoadedColumns load_bed_columns(const DiskFile& file, Index offset, Index individuals,
                               const GenotypeSelection& selection, Index threads);

}  // namespace winnow
