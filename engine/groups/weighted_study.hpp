#pragma once

#include <numbers>

#include "engine/algebra/small_cholesky.hpp"
#include "engine/data/design_algebra.hpp"
#include "engine/data/trait.hpp"
#include "engine/parallel/job.hpp"
#include "engine/random_pool.hpp"

namespace winnow {

/// The variance of the logistic distribution.
inline constexpr double liability_variance = std::numbers::pi * std::numbers::pi / 3;

/// Given its Polya-Gamma weights z, one study's log likelihood is quadratic in the log odds, with
/// the gradient y - 1/2 - z * log odds. Vectors have the Design's stored rows, and are zero outside
/// the study.
class WeightedStudy {
 public:
  WeightedStudy(const Design& design, const Trait& trait, std::optional<double> fixed_variance);

  const Trait& trait() const { return trait_; }
  const RowVector& weights() const { return weights_; }
  double total_weight() const { return total_weight_; }

  /// Draws the weights, and then the intercept and the covariates' effects.
  void draw(RandomPool& random, Residual& gradient);
  void change(std::span<const Effect> changes, DesignAlgebra& algebra, Residual& gradient);
  /// Multiplies all log odds by a factor c, which it returns. The weights tie them down where cases
  /// are rare or well predicted, so these Metropolis steps do without them. So many `effects` have
  /// the log prior -(squares c^2 / 2 + products c).
  double stretch(Index effects, double squares, double products, RandomPool& random);

  void set_effects(std::span<const Effect> effects, DesignAlgebra& algebra);
  void record(bool any_effects, std::vector<double>& draw);
  void save(const std::string& name, Snapshot& snapshot) const;
  void load(const std::string& name, const Snapshot& snapshot);

 private:
  double prior_precision(Index column) const;
  void draw_covariate_variance(Rng& rng);
  void sum_fixed_terms();
  void draw_coordinates(RandomPool& random);

  const Trait& trait_;
  std::optional<double> fixed_variance_;  ///< of the intercept and the covariates alike
  double covariate_variance_ = 1;         ///< in the prior of a standardised, uncorrelated one
  RowSet rows_;
  std::vector<double> coordinates_;  ///< along the covariates' basis
  Residual genetic_;                 ///< minus X b, in every row of the Design
  RowVector weights_;
  double total_weight_ = 0;

  Residual change_;  ///< zero between changes
  std::vector<double> fixed_;
  std::vector<double> own_weights_;
  std::vector<double> own_gradient_;
  SmallCholesky factor_;
};

}  // namespace winnow
