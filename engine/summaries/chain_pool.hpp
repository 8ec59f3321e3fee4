#pragma once

#include "engine/sampling/moments.hpp"
#include "engine/summaries/effect_draws.hpp"
#include "engine/summaries/posterior.hpp"

namespace winnow {

/// When chains have run long enough.
struct ConvergenceLimits {
  double rhat = 1.01;
  double ess = 400;
  double pip_error = 0.05;
  bool judge_the_prior = true;  ///< its parameters too, not only the likelihood's

  /// Enough for posterior means of predictions, which average over all markers.
  static ConvergenceLimits for_prediction() { return {1.05, 100, 1, false}; }
};

/// Pools chains of equal length one at a time, so that only one is in memory.
class ChainPool {
 public:
  /// `outline` has the kept sweeps, the regions' markers, and the parameters and terms without
  /// their values. If `markers_make_qtl`, any included marker makes its region one.
  ChainPool(Posterior outline, bool markers_make_qtl)
      : posterior_(std::move(outline)), markers_make_qtl_(markers_make_qtl) {}

  /// Takes ChainJob::findings().
  void add(const Snapshot& findings);
  /// On the scale of the Design.
  Posterior finish(const ConvergenceLimits& limits, Index threads) &&;

 private:
  /// Sums over chains of a probability and its square.
  struct Agreement {
    std::vector<double> sums;
    std::vector<double> squares;
    void add(std::span<const double> totals, double sweeps);
    double largest_standard_error(Index chains) const;
  };

  bool has_pips() const { return !regions_.sums.empty() || posterior_.selects_groups; }
  void compare_with_first(std::span<const double> totals, double sweeps);
  void finish_markers();
  template <class SetOf>
  std::vector<double> pips_of_sets(std::vector<double> sums, Index markers, SetOf set_of) const;
  void finish_regions_and_groups();
  void finish_random_effects();
  void judge(const ConvergenceLimits& limits);

  Posterior posterior_;
  bool markers_make_qtl_;
  Agreement markers_;
  Agreement regions_;
  Agreement groups_;
  std::vector<Index> group_of_;
  EffectDraws effect_draws_;
  Moments genetic_values_;
  Moments random_effects_;
};

}  // namespace winnow
