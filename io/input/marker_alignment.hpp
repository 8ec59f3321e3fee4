#pragma once

#include <limits>
#include <span>

#include "io/input/marker_table.hpp"

namespace winnow {

/// Where the markers of a fit are among other genotypes: by id, and then by position. Alleles are
/// matched by name, in any letter case.
struct MarkerAlignment {
  static constexpr Index absent = std::numeric_limits<Index>::max();
  struct Match {
    Index marker = absent;    ///< in the other table
    bool is_swapped = false;  ///< it counts the other allele
  };

  /// `offered` indexes `other`. Only the `wanted` markers of `fitted` are counted; but all are
  /// matched, so that none of the others is taken for a wanted one at the same position.
  MarkerAlignment(const MarkerTable& fitted, std::span<const Index> wanted,
                  const MarkerTable& other, std::span<const Index> offered);

  std::vector<Match> matches;  ///< for every fitted marker
  Index by_id = 0;
  Index by_position = 0;
  Index swapped = 0;
  Index without_alleles = 0;     ///< matched, but one side does not name them
  Index with_other_alleles = 0;  ///< found, but left absent
};

}  // namespace winnow
