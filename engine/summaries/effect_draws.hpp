#pragma once

#include <map>

#include "engine/summaries/posterior.hpp"

namespace winnow {

/// Pooled draws of sparse effects, for what sums cannot give: quantiles, signs and the best model.
class EffectDraws {
 public:
  /// Takes a chain's "effect_draws". A model is a set of groups, or without `group_of` of markers.
  void add(std::span<const double> draws, std::span<const Index> group_of);
  /// The posterior's PIPs weigh the draws against zero, as they are more precise than a count.
  void summarise(Posterior& posterior) &&;

 private:
  Index count_ = 0;
  std::vector<std::pair<std::uint32_t, float>> effects_;  ///< each with its marker
  std::map<std::vector<Index>, Index> models_;
};

}  // namespace winnow
