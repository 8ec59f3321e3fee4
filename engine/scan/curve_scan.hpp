#pragma once

#include "engine/parallel/replicates.hpp"
#include "engine/resampling/plan.hpp"
#include "engine/scan/marker_scan.hpp"

namespace winnow {

/// A longitudinal trait is scanned as three, with these terms.
inline constexpr std::array<std::string_view, 3> scanned_terms{"level", "slope", "both"};

/// Score tests in the mixed model, with the variances of the fit without markers.
std::unique_ptr<MarkerScan> curve_scan(const ScanTask& task);

/// Moves whole individuals against the genotypes. An outcome has each term's largest LOD.
ReplicateTask permuted_curve_scans(std::string name, const Design& design, const Trait& trait,
                                   const ResamplingPlan& plan);

}  // namespace winnow
