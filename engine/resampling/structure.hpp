#pragma once

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// Families and subpopulations make unlinked markers correlate; one cross, or one randomly mating
/// population, does not.
struct Structure {
  /// The mean squared correlation of unlinked markers, beside the covariates, over what chance
  /// would give.
  double inflation = 1;
  double p = 1;             ///< that chance would give as much
  bool is_telling = false;  ///< whether markers and individuals are enough to show any
  bool has_chromosomes = false;

  bool matters() const { return inflation > 1.05 && p < 1e-4; }
};

/// Up to so many, spread evenly.
std::vector<Index> spread_markers(const Genotypes& genotypes, Index count);

/// From a few hundred markers. Unlinked ones are those on different chromosomes; within a single
/// one, it takes what each marker adds to those before it. Collective over the team.
Structure measure_structure(const Genotypes& genotypes, const Trait& trait);

}  // namespace winnow
