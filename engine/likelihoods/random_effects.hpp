#pragma once

#include "engine/data/trait.hpp"
#include "engine/parallel/job.hpp"
#include "engine/priors/prior_options.hpp"

namespace winnow {

/// An independent effect for each level of a factor, from N(0, ratio * residual variance).
class RandomEffects {
 public:
  static Setting setting(const std::string& factor) { return {factor + "_variance_ratio"}; }

  /// Starts from no effects.
  RandomEffects(const Design& design, const RandomFactor& factor, const PriorOptions& options);

  std::span<const double> effects() const { return effects_; }
  double ratio() const { return ratio_.value; }
  /// The part of the effects that the vectors leave to the intercept.
  double centred_away() const;
  /// About the residual variance.
  Evidence evidence() const;

  /// Draws the effects and their ratio. Returns the change in the fit, which it has already taken
  /// out of the residual.
  Residual draw(Residual& residual, double residual_variance, Rng& rng);

  Snapshot save() const { return {{"effects", effects_}, {"ratio", {ratio_.value}}}; }
  void load(const Snapshot& snapshot);

 private:
  /// Each level's sum of `value(individual)`.
  template <class Value>
  std::vector<double> level_sums(Value value) const;
  /// Z effects
  Residual fitted(std::span<const double> effects) const;
  const double* loadings(Index level) const {
    return loadings_.data() + level * design_.covariates().size();
  }

  const Design& design_;
  std::vector<Index> level_of_;
  std::vector<double> effects_;
  std::vector<double>
      norms_;  ///< of the indicators, with the intercept and covariates projected out
  std::vector<double> shares_;    ///< of the individuals, where the intercept has no coordinate
  std::vector<double> loadings_;  ///< by level, then coordinate
  Variance ratio_;
};

}  // namespace winnow
