#pragma once

#include <optional>

#include "engine/data/gathered.hpp"
#include "engine/data/pair_columns.hpp"
#include "engine/data/trait.hpp"
#include "engine/parallel/job.hpp"

namespace winnow {

struct FeatureOptions {
  static constexpr Index automatic = 0;
  static constexpr Index all = ~Index{0};

  double least_frequency = 0;
  std::optional<Index> screened{};  ///< how many markers screening keeps, or `automatic`
  Index screening_rounds = 1;
  bool has_pairs = false;
  Index pairs = automatic;            ///< how many a model takes, or `all`
  std::span<const Index> group_of{};  ///< each marker's group, numbered from 0; may be empty

  bool looks_at_the_trait() const { return screened || has_pairs; }
};

/// Roughly, for all pairs of so many markers on one core. It depends on nothing else, so that every
/// machine refuses the same runs.
double search_seconds(Index markers, Index individuals);

/// Throws the InputError for a trait that no marker is usable for.
[[noreturn]] void refuse_without_markers(const Trait& trait);

/// What a model regresses a trait on: the markers that pass screening, and perhaps pairs of those.
/// Both steps look at the trait, so each fold or replicate makes its own. Effects are numbered
/// through the markers that are kept, and then the pairs.
class Features {
 public:
  /// Collective over the team. The traits form one fit. Throws an InputError on all of
  /// its ranks if no marker is usable, or there are too many pairs.
  Features(const Genotypes& genotypes, std::span<const Trait> traits, const FeatureOptions& options,
           Index threads);

  const Design& all_markers() const { return all_markers_; }
  /// The markers', and then any pairs'.
  std::span<const Design* const> designs() const { return designs_; }
  /// Empty if nothing was screened out.
  std::span<const Index> kept() const { return kept_; }

  /// The groups of those markers that a model takes.
  std::span<const Index> group_of() const { return group_of_; }

  /// On the team's root: all markers' "means" and "scales"; those "kept"; and the pairs' "firsts",
  /// "seconds", "linkages", "pair_means" and "pair_scales". Collective.
  Snapshot describe() const;

 private:
  std::vector<MarkerPair> choose_pairs(const Trait& trait, Index wanted, Index threads) const;
  void add_pairs(const Trait& trait, std::vector<MarkerPair> pairs, Index threads);

  Design all_markers_;
  std::vector<Index> kept_;
  std::vector<Index> groups_of_kept_;
  std::span<const Index> group_of_;
  std::optional<Gathered> screened_;
  std::vector<Index> paired_;  ///< among the kept markers
  std::optional<Gathered> paired_markers_;
  std::vector<MarkerPair> pairs_;  ///< among those
  std::optional<Genotypes> products_;
  std::optional<Design> pair_design_;
  std::vector<const Design*> designs_;
};

}  // namespace winnow
