#pragma once

#include "engine/penalised/solver.hpp"

namespace winnow {

/// The effective number of parameters of a penalised fit, without the covariates.
class DegreesOfFreedom {
 public:
  DegreesOfFreedom(Regressors& regressors, const Loss& loss)
      : regressors_(regressors), loss_(loss) {}

  /// Collective over the team.
  double of(PenalisedSolver& solver, bool is_exact);

 private:
  double of_ridge(std::span<const Effect> effects, double ridge, bool is_dense);
  void find_spectrum();
  void estimate_spectrum(double ridge);

  Regressors& regressors_;
  const Loss& loss_;
  /// The spectrum of these columns' Gram matrix, good down to `least_ridge_`.
  std::vector<Index> columns_;
  std::vector<double> eigenvalues_;
  std::vector<double> multiplicities_;
  double least_ridge_ = INFINITY;
};

}  // namespace winnow
