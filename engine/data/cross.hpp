#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// What a dominant marker shows in an F2, as the mean count of those that it could be.
inline constexpr double not_second_homozygote = 2.0 / 3;
inline constexpr double not_first_homozygote = 4.0 / 3;

enum class Cross { backcross, doubled_haploid, f2, selfed, sibling_mated };

/// One chromosome, of individuals that descend alike.
struct CrossChromosome {
  Cross cross;
  std::span<const std::span<double>> markers;  ///< in map order; NaN is missing
  std::span<const double> centimorgans;        ///< if empty, neighbours' calls tell their distance
  std::span<const Index> individuals;
};

/// Replaces each missing or partly known call by its expectation given the chromosome's others,
/// under Haldane's map function and an error rate of 1e-4, as R/qtl's calc.genoprob has it. Returns
/// how many.
Index fill_from_flanks(const CrossChromosome& chromosome);

}  // namespace winnow
