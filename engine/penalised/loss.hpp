#pragma once

#include "engine/data/regressors.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// The smooth part of an objective, n times over, with the covariates' effects at their best.
class Loss {
 public:
  virtual ~Loss() = default;

  /// What 1 is worth here, on the scale of the user's lambda.
  virtual double unit() const { return 1; }
  /// The same in one trait's units.
  virtual double unit_of(Index /*response*/) const { return 1; }
  /// Back to no effects.
  virtual void reset() = 0;
  /// X times a change of effects is to be taken out of this.
  virtual Residual& residual(Index response) = 0;
  /// Half the deviance. Must follow any such change.
  virtual double evaluate() = 0;
  /// The vector whose scores are minus the gradient.
  virtual const Residual& gradient(Index response) = 0;
  // In the trait's units:
  virtual double deviance(Index response) const = 0;
  /// The intercept and the covariates' effects.
  virtual std::vector<double> coefficients(Index response) const = 0;

  // Steps are taken on a quadratic model, whose Hessian is X' C X.
  /// Whether C is the identity.
  virtual bool is_quadratic() const { return true; }
  /// How many there are: one, or one for each response.
  virtual Index curvatures() const { return 1; }
  /// C times the vector, until the next call; it may be the vector itself.
  virtual const Residual& curved(const Residual& vector, Index /*response*/) {
    return vector;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
  /// Of C's diagonal.
  virtual double mean_curvature() const { return 1; }
  /// Takes C at the present effects, if it has changed by more than this share. Says whether so.
  virtual bool renew_curvature(double /*least_change*/) { return false; }
};

/// The traits have the same individuals. If `scales_each`, each is in units of its own standard
/// deviation.
std::unique_ptr<Loss> gaussian_loss(const Design& design, std::span<const Trait> traits,
                                    bool scales_each);
/// For one binary trait, or several studies.
std::unique_ptr<Loss> logistic_loss(const Design& design, std::span<const Trait> studies);

}  // namespace winnow
