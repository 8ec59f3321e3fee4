#pragma once

#include "engine/parallel/replicates.hpp"
#include "engine/scan/scan.hpp"

namespace winnow {

/// The permutations of a scan without kinship, for traits that share their individuals. An outcome
/// has each trait's largest linear LOD among the markers, and then any among the pairs. Collective
/// over the team; the task refers to the arguments.
ReplicateTask permuted_scans(std::string name, const Genotypes& genotypes,
                             std::span<const Trait> traits, const ScanOptions& options);

}  // namespace winnow
