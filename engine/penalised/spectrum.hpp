#pragma once

#include "engine/data/regressors.hpp"

namespace winnow {

/// The eigenvalues e of some columns' Gram matrix, kept for as long as the columns stay the same.
/// They are estimated from random signs where the columns are many.
class Spectrum {
 public:
  /// For ridges of at least `ridge`. `will_last` makes more work worth while. Collective over the
  /// team.
  void update(Regressors& regressors, std::span<const Index> columns, double ridge, bool will_last);

  /// The sum of e / (e + ridge).
  double share_of(double ridge) const;
  /// The mean of e, weighted by itself: the curvature along a typical vector of scores.
  double typical() const;

 private:
  void find(Regressors& regressors);
  void estimate(Regressors& regressors, double ridge);

  std::vector<Index> columns_;
  double least_ridge_ = INFINITY;
  std::vector<double> eigenvalues_;
  std::vector<double> multiplicities_;
};

}  // namespace winnow
