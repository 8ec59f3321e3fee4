#pragma once

#include <optional>

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// The adaptive lasso, with each individual's squared residual multiplied by a factor.
struct ReweightedLasso {
  double first_lambda = 0;
  double lambda = 0;
  std::optional<double> divisor{};  ///< of the Adaptation; the first fit sets it

  /// Per unit of the markers' values, in the trait's units. `markers` are the trait's, without the
  /// factors. Collective over the team.
  std::vector<Effect> fit(const Design& markers, const Trait& trait,
                          std::span<const double> factors, double least_frequency, Index threads);
};

}  // namespace winnow
