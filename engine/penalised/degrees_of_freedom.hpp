#pragma once

#include <unordered_map>

#include "engine/penalised/solver.hpp"
#include "engine/penalised/spectrum.hpp"

namespace winnow {

/// The effective number of parameters of a penalised fit, without the covariates: each direction
/// counts by the share of its curvature that comes from the data, and not from the penalty.
class DegreesOfFreedom {
 public:
  DegreesOfFreedom(Regressors& regressors, const Loss& loss)
      : regressors_(regressors), loss_(loss) {}

  /// Unless `is_exact`, it takes all columns to be orthogonal. Collective over the team.
  double of(PenalisedSolver& solver, bool is_exact);

 private:
  double of_group(const Penalty& penalty, std::span<const Index> columns,
                  std::span<const double> effects, bool is_exact);

  Regressors& regressors_;
  const Loss& loss_;
  Spectrum whole_;
  std::unordered_map<Index, Spectrum> of_groups_;  ///< by their first columns
  std::vector<Index> active_;
};

}  // namespace winnow
