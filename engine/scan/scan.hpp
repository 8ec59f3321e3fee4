#pragma once

#include "engine/fitting/fit.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/resampling/plan.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

struct ScanOptions {
  double least_frequency = 0;
  bool with_kinship = false;
  bool with_pairs = false;
  Index listed_pairs = 10'000;
  Index threads = 1;
  ResamplingPlan permutations;

  bool is_logistic(const Trait& trait) const { return trait.is_binary && !with_kinship; }
};

/// Genotypes in slices of consecutive markers, which need not be in memory together. A scan with
/// kinship, pairs or permutations needs one slice of all.
struct GenotypeSource {
  Index markers = 0;
  Index slice = 0;
  /// Collective over the team.
  std::function<std::shared_ptr<const Genotypes>(MarkerRange)> load;
};

/// One trait's tests.
struct ScanResult {
  struct Pair {
    MarkerPair markers;
    double linkage = 0;  ///< their squared correlation
    Test test;
  };

  bool is_logistic = false;
  std::span<const double> means;  ///< by marker, in map order
  std::span<const Test> markers;
  std::vector<Pair> pairs{};  ///< the smallest p-value first
  double pairs_tested = 0;
  double pairs_significant = 0;  ///< on the linear scale, listed or not
  // Of the Tests' linear LODs:
  NullDistribution null_of_markers{};
  NullDistribution null_of_pairs{};
};

using ScanReport = std::function<void(const Trait&, const ScanResult&)>;

/// Scans the traits in order, and reports each on the world's root. Each team takes traits with the
/// same individuals at a time. Collective over the world.
void scan_traits(const GenotypeSource& genotypes, const TraitSource& traits,
                 const ScanOptions& options, const Teams& teams, Supervisor& supervisor,
                 WorkObserver& observer, const ScanReport& report);

}  // namespace winnow
