#pragma once

#include "engine/fitting/fit.hpp"

namespace winnow {

enum class SelectionMethod { split, multi_split, stability, perturbation };

struct SelectOptions {
  SelectionMethod method = SelectionMethod::multi_split;
  ResamplingPlan plan;
  double level = 0.05;
  double least_frequency = 0;  ///< of the minor allele
  Index folds = 10;
  Index threads = 1;
  // Of stability selection:
  double expected_false = 1;
  double cutoff = 0.75;
  /// Of perturbation; tuned if absent.
  std::optional<double> lambda;
};

/// What a method says of each marker, or of each region. An array that it lacks is empty.
struct Verdicts {
  std::vector<double> frequency;  ///< of being chosen by the lasso
  std::vector<double> log10_p;
  std::vector<double> log10_p_adjusted;
  std::vector<bool> selected;
  Index contenders = 0;
  // Of stability selection: how many each half chooses, and the bound on the expected false ones.
  Index chosen_per_half = 0;
  double false_bound = NAN;
};

/// In map order, and in the trait's units. A marker that was set aside has NaN.
struct Selection {
  std::vector<double> means;
  Partition region_markers{{0}};
  Verdicts markers;
  Verdicts regions;
  // By marker, unless empty:
  std::vector<double> effect;
  std::vector<double> sd;
  std::vector<double> lower;
  std::vector<double> upper;
  double lambda = NAN;
  Index failed = 0;
};

struct SelectContext {
  const Genotypes& genotypes;
  const SelectOptions& options;
  const Teams& teams;
  Supervisor& supervisor;
  FitObserver& observer;
};

/// Selects markers and regions for one trait, on the linear scale. `job_stem` starts its
/// checkpoints' names. Collective over the world, whose root gets the result.
Selection select_markers(Trait trait, const std::string& job_stem, const SelectContext& context);

}  // namespace winnow
