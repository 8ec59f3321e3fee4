#pragma once

#include "engine/scan/marker_scan.hpp"
#include "engine/scan/pair_scan.hpp"
#include "engine/scan/scan.hpp"

namespace winnow {

/// Scans the markers, slice by slice, for traits that share their individuals; and then any pairs.
/// Its steps are markers, and then the pairs' steps.
class ScanJob final : public Job {
 public:
  /// Collective over the team. Keeps references to all three.
  ScanJob(const GenotypeSource& source, std::span<const Trait> traits, const ScanOptions& options);

  Index steps() const { return pairs_ ? pairs_->steps() : source_.markers; }
  Index steps_done() const override { return pairs_ ? pairs_->steps_done() : done_; }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// The "tests", trait after trait, the markers' "means", and PairScan::findings() nested as
  /// "pairs_". Collective over the team.
  Snapshot findings();

 private:
  void open_slice();
  void test_markers();

  const GenotypeSource& source_;
  std::span<const Trait> traits_;
  const ScanOptions& options_;
  Index done_ = 0;
  std::vector<double> tests_;
  std::vector<double> means_;  ///< on the team's root

  MarkerRange slice_;
  std::shared_ptr<const Genotypes> genotypes_;
  std::unique_ptr<Design> design_;
  std::unique_ptr<MarkerScan> markers_;
  std::unique_ptr<PairScan> pairs_;
};

}  // namespace winnow
