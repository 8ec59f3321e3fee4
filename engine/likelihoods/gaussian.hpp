#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/parallel/job.hpp"
#include "engine/random.hpp"

namespace winnow {

/// A trait with the covariates projected out, in units of `scale`.
struct Response {
  std::vector<double> values;       ///< one per individual of the analysis
  std::vector<double> coordinates;  ///< what was projected out, the intercept's first
  double scale = 1;

  /// Scales to a variance of 1. Throws an InputError if nothing is left to explain.
  static Response standardise(std::vector<double> trait, const CovariateBasis& covariates);
};

struct InverseGammaPrior {
  double shape = 0;
  double scale = 0;
};

/// What the effects' prior, which is tied to the residual variance, tells about that variance.
struct EffectEvidence {
  Index count = 0;
  double weighted_squares = 0;  ///< the sum of effect^2 / (its prior variance ratio)
};

/// y = W a + X b + e with e ~ N(0, variance I), and a integrated out under a flat prior.
class GaussianLikelihood {
 public:
  static constexpr InverseGammaPrior default_prior{0.01, 0.01};

  /// Starts from no effects.
  GaussianLikelihood(const Design& design, const Response& response, InverseGammaPrior prior);

  Residual& residual() { return residual_; }
  double variance() const { return variance_; }
  double trait_scale() const { return scale_; }

  void draw_variance(const EffectEvidence& effects, Rng& rng);

  static std::vector<std::string> parameter_names();
  /// Appends the named parameters and then the covariates' effects, in the trait's units.
  void record(bool any_effects, Rng& rng, std::vector<double>& draw) const;

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  double residual_squares() const;

  const CovariateBasis& covariates_;
  InverseGammaPrior prior_;
  RowVector trait_;
  std::vector<double> trait_coordinates_;
  double trait_squares_;
  double scale_;
  Residual residual_;
  double variance_ = 1;
};

}  // namespace winnow
