#pragma once

#include <cmath>
#include <span>

#include "engine/data/variable.hpp"
#include "kernels/tile.hpp"

namespace winnow {

/// A numeric covariate, or one level of a factor, with its part in a prediction.
struct Term {
  enum class Kind { numeric, reference, fixed, random };

  std::string column;
  std::string level;
  Kind kind = Kind::numeric;
  double average = 0;  ///< of its values, or of its indicator, among the fitted individuals
  double effect = 0;
  double sd = 0;
};

/// A column that says nothing about some individuals.
struct Gap {
  std::string column;
  Index individuals = 0;
  std::vector<std::string> new_levels;
};

struct Baseline {
  std::vector<double> values;
  std::vector<Gap> gaps;
};

inline double probability_of(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// The intercept plus the terms, for each of `individuals`. A column that is absent from
/// `variables`, a missing value or a new level counts as the average of a fixed term, and as zero
/// for a random one.
Baseline sum_terms(double intercept, std::span<const Term> terms,
                   std::span<const Variable> variables, std::span<const Index> individuals);

}  // namespace winnow
