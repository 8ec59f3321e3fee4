#pragma once

#include "engine/data/design_algebra.hpp"
#include "engine/likelihoods/random_effects.hpp"

namespace winnow {

/// y = W a + X b + Z u + e with e ~ N(0, variance / weights), and a integrated out under a flat
/// prior. The priors of b and u are tied to that variance.
class GaussianLikelihood {
 public:
  static Setting setting() { return {"residual_variance"}; }
  /// On the scale of the response.
  static InverseGammaPrior prior(const PriorOptions& options, const Design& design,
                                 const Response& response);
  static std::vector<std::string> parameter_names();
  /// The first three of those, from variances on the scale of the response.
  static std::array<double, 3> variance_parameters(const Design& design, const Response& response,
                                                   double genetic, double random, double residual);

  /// Starts from no effects.
  GaussianLikelihood(const Design& design, const Trait& trait, const PriorOptions& options);

  Residual& residual() { return residual_; }
  double variance() const { return variance_.value; }
  /// X b, until the next change.
  const Residual& genetic_values();
  /// Of all factors' levels in turn.
  std::vector<double> random_effects() const;

  /// Back to no effects.
  void reset() { residual_ = target_; }
  /// Draws the random effects and the variances.
  void draw(const Evidence& of_effects, Rng& rng);
  // Two moves for the scale of some effects' prior. Gibbs alone takes hundreds of sweeps for
  // either.
  /// Against the residual variance, given the evidence of any other effects. Returns the factor by
  /// which that variance changed.
  double exchange(Variance& scale, const Evidence& of_others, Rng& rng);
  /// With the effects themselves, whose X b is `fitted`.
  void stretch(Variance& scale, std::span<Effect> effects, const Residual& fitted, Rng& rng);

  /// Appends the named parameters, the covariates' effects and the random factors' variances, in
  /// the trait's units. `explained` is the sum of squares of X b.
  void record(double explained, Rng& rng, std::vector<double>& draw);

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  /// All but that of the markers' effects.
  Evidence own_evidence() const;

  const Design& design_;
  Response response_;
  Residual target_;  ///< y - Z u
  Residual residual_;
  Residual genetic_;
  Variance variance_;
  std::vector<RandomEffects> random_;
};

}  // namespace winnow
