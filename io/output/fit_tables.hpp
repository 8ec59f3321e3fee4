#pragma once

#include "engine/data/trait.hpp"
#include "engine/summaries/posterior.hpp"
#include "io/input/marker_table.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// One trait's posterior with the markers' names and places. Its tables refer to it.
struct FitTables {
  const MarkerTable& marker_table;
  const MapOrder& order;
  const Trait& trait;
  const Posterior& posterior;
  double fdr;

  /// By its index in map order.
  Marker marker(Index index) const { return marker_table[order.file_indices[index]]; }
  bool is_selected(Index region) const { return posterior.regions.q_value[region] <= fdr; }

  Table markers() const;
  Table regions() const;
  Table parameters() const;
  Table terms() const;
  Table lower_bounds() const;
  /// For plink2's --score and --read-freq alike: markers with an effect and named alleles.
  Table score() const;
  /// One row: the size of the fit and its diagnostics.
  Table overview() const;
};

}  // namespace winnow
