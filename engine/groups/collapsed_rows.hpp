#pragma once

#include "engine/groups/group_likelihood.hpp"
#include "engine/sampling/collapsed_slab.hpp"

namespace winnow {

/// Lets a CollapsedSlab move single markers' effects on several traits, which it whitens.
class CollapsedRows {
 public:
  CollapsedRows(GroupState& state, GroupLikelihood& likelihood)
      : state_(state), likelihood_(likelihood) {}

  /// Among `columns` of the open `window`, which have these prior odds and one scale. Adds to their
  /// `inclusion_sums`.
  void move(MarkerRange window, std::span<const Index> columns, std::span<const double> prior_odds,
            double scale, std::span<double> inclusion_sums, Rng& rng);

 private:
  void gather(MarkerRange window, std::span<const Index> columns);
  void set_effects(Index column, std::span<const double> whitened, double scale);

  GroupState& state_;
  GroupLikelihood& likelihood_;
  CollapsedSlab moves_;
  std::vector<double> norms_;
  std::vector<double> scores_;
  std::vector<double> effects_;
  std::vector<float> gram_;
  std::vector<double> changes_;
  MarkerEstimates estimates_;
};

}  // namespace winnow
