#pragma once

#include <deque>
#include <optional>

#include "engine/prediction/genetic_values.hpp"
#include "engine/sampling/sweep_plan.hpp"
#include "engine/sweep/sweeper.hpp"

namespace winnow {

struct AnalysisOptions {
  Sampler sampler = Sampler::informed;
  bool finds_regions = true;  ///< or else takes the chromosomes for them
  bool has_few_sweeps = false;
  Index workers = 1;
  Index threads_per_worker = 1;
  Index threads_per_sweep = 1;          ///< those of them that a sweep gains from
  Index cache_bytes = Index{48} << 20;  ///< for all workers together
};

/// What all jobs on one Design share, whichever trait they fit.
class Analysis {
 public:
  Analysis(const Design& design, const AnalysisOptions& options);

  const Design& design() const { return design_; }
  Sampler sampler() const { return options_.sampler; }
  Sweeper& sweeper(Index worker) { return sweepers_[worker]; }
  /// Instead of those that it would find.
  void take_regions(Partition regions) { regions_ = std::move(regions); }

  /// Each marker's group, for a model that counts how often groups hold a QTL. May be empty.
  std::span<const Index> group_of() const { return group_of_; }
  Index groups() const { return group_of_.empty() ? 0 : std::ranges::max(group_of_) + 1; }
  void take_groups(std::span<const Index> group_of) { group_of_ = group_of; }

  // These are made on the first call, which is collective, and must precede the farm's threads.
  const Partition& regions();
  /// For rules under which few markers change.
  const SweepPlan& plan();
  /// For rules that decide every marker in order.
  const Grid& full_grid();

 private:
  Index all_threads() const { return options_.workers * options_.threads_per_worker; }

  AnalysisOptions options_;
  const Design& design_;
  std::deque<Sweeper> sweepers_;
  std::span<const Index> group_of_;
  std::optional<Partition> regions_;
  std::optional<SweepPlan> plan_;
  std::optional<WindowGram> gram_;
  std::optional<Grid> full_grid_;
};

/// One Analysis for the markers, and perhaps one for pairs. Each has a rule and hyperparameters of
/// its own, and all share one residual.
class Analyses {
 public:
  Analyses(std::span<const Design* const> designs, const AnalysisOptions& options);

  Index size() const { return parts_.size(); }
  Analysis& operator[](Index part) { return parts_[part]; }
  GeneticValues& genetic_values(Index worker) { return genetic_values_[worker]; }

 private:
  std::deque<Analysis> parts_;
  std::deque<GeneticValues> genetic_values_;
};

}  // namespace winnow
