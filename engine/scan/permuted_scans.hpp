#pragma once

#include "engine/parallel/replicates.hpp"
#include "engine/resampling/whitening.hpp"
#include "engine/scan/scan.hpp"

namespace winnow {

/// The permutations of a scan, for traits that share their individuals. Every kind of scan is
/// compared by least squares; with kinship, after whitening.
class PermutedScans {
 public:
  /// Collective over the team. Keeps references to all three.
  PermutedScans(const Genotypes& genotypes, std::span<const Trait> traits,
                const ScanOptions& options);

  /// Gives the markers' tests, which lie trait after trait, their linear LODs. Collective over the
  /// team, whose ranks may pass none.
  void set_statistics(std::span<Test> tests) const;
  /// An outcome has each trait's largest linear LOD among the markers, and then any among the
  /// pairs.
  ReplicateTask task(std::string name) const;

 private:
  class Worker;

  std::span<const double> norms(Index trait) const {
    return norms_.empty() ? design_.norms() : norms_[trait];
  }

  std::span<const Trait> traits_;
  const ScanOptions& options_;
  Design design_;
  Whitening whitening_;
  std::vector<std::vector<double>> norms_;  ///< of the whitened markers, by trait
};

}  // namespace winnow
