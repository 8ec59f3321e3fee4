#pragma once

#include "engine/data/partition.hpp"
#include "engine/parallel/job.hpp"
#include "engine/summaries/diagnostics.hpp"

namespace winnow {

struct Parameter {
  std::string name;
  bool is_covariate = false;
  std::vector<double> draws;  ///< chain after chain
  DrawSummary summary;
};

/// In map order. Effects are per unit of the marker's value, in the trait's units. A marker that
/// was set aside has effect 0, and NaN for sd and pip.
struct MarkerPosterior {
  std::vector<double> mean_value;
  std::vector<double> effect;
  std::vector<double> sd;
  std::vector<double> pip;
};

struct RegionPosterior {
  Partition markers{{0}};
  std::vector<double> pip;  ///< that at least one of its markers is included
  std::vector<double> q_value;
};

/// The worst diagnostics of a fit.
struct Convergence {
  static constexpr double rhat_limit = 1.01;
  static constexpr double least_ess = 400;
  static constexpr double pip_error_limit = 0.05;

  double rhat = 0;
  std::string rhat_parameter;
  double ess = 0;
  std::string ess_parameter;
  /// The standard error of a marker's or region's PIP, from the spread between chains.
  double pip_error = 0;

  bool passed() const {
    return rhat < rhat_limit && ess >= least_ess && pip_error <= pip_error_limit;
  }
};

struct Posterior {
  Index chains = 0;
  Index kept_sweeps = 0;  ///< per chain
  MarkerPosterior markers;
  RegionPosterior regions;
  std::vector<Parameter> parameters;
  Convergence convergence;

  /// The marker with the largest PIP.
  Index lead_marker(Index region) const;
};

/// Pools chains of equal length one at a time, so that only one is in memory.
class ChainPool {
 public:
  /// `parameters` need only their names.
  ChainPool(std::vector<Parameter> parameters, Index kept_sweeps);

  /// Takes Chain::findings().
  void add(const Snapshot& findings);
  /// Takes Analysis::describe().
  Posterior finish(Snapshot description, double trait_scale, Index threads) &&;

 private:
  /// Sums over chains of a probability and its square.
  struct Agreement {
    std::vector<double> sums;
    std::vector<double> squares;
    void add(std::span<const double> totals, double sweeps);
    double largest_standard_error(Index chains) const;
  };

  void finish_markers(std::span<const double> scales, double trait_scale);
  void finish_regions();
  void finish_parameters(Index threads);

  Posterior posterior_;
  Agreement markers_;
  Agreement regions_;
};

}  // namespace winnow
