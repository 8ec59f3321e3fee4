#pragma once

#include "engine/data/trait.hpp"
#include "engine/summaries/posterior.hpp"
#include "io/input/marker_groups.hpp"
#include "io/output/marker_rows.hpp"

namespace winnow {

/// One trait's posterior with the markers' names and places. Its tables refer to it.
struct FitTables {
  const MarkerRows& rows;
  const MarkerGroups& marker_groups;
  const Trait& trait;
  const Posterior& posterior;
  double fdr;
  double level;  ///< of permutation tests

  /// By its index in map order.
  Marker marker(Index index) const { return rows[index]; }
  bool is_permuted() const { return !posterior.permuted.markers.maxima().empty(); }
  bool is_selected(Index region) const { return posterior.regions.q_value[region] <= fdr; }

  /// Of the trait, or of one term of its curves.
  Table markers(const MarkerPosterior& fitted, std::string_view term) const;
  Table regions() const;
  Table groups() const;
  /// Those with an effect, in the order of ranked_pairs().
  Table pairs() const;
  /// By PIP if there is one, and else by the size of the effect.
  std::vector<Index> ranked_pairs() const;
  Table path() const;
  Table parameters() const;
  static Table terms(std::string_view trait, std::span<const Term> terms);
  Table lower_bounds() const;
  Table path_effects() const;
  Table chain_pips() const;
  /// For plink2's --score and --read-freq alike: markers with an effect and named alleles.
  Table score() const;
  /// One row: the size of the fit and its diagnostics.
  Table overview() const;
};

}  // namespace winnow
