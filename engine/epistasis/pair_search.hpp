#pragma once

#include "engine/data/pair_columns.hpp"
#include "engine/epistasis/pair_tester.hpp"
#include "engine/parallel/job.hpp"

namespace winnow {

struct PairTest {
  MarkerPair pair;
  double share =
      0;  ///< of the target's squares beyond the two markers, that their product explains
  double effect = 0;  ///< per unit of the product of the centred markers
  double linkage = 0;
};

/// Tests all pairs of a Design's markers, and keeps only the best. Each step lends a block of
/// markers to all ranks, which test it with their own later ones. Collective over the team.
class PairSearch {
 public:
  static constexpr Index most_kept = 5'000'000;

  struct Options {
    Index kept = 0;
    /// Keeps only the best few of pairs that lie close together, or else the linked markers around
    /// one strong pair could take every place.
    bool spreads = false;
    double notable_share = 1;  ///< pairs above it are counted
    Index threads = 1;
  };

  PairSearch(const Design& design, Residual target, const Options& options);

  Index steps() const { return divide_up(usable_.size(), block); }
  void run(Index step);

  double tested() const { return tested_; }
  double notable() const { return notable_; }
  /// In ascending order.
  std::vector<MarkerPair> best_pairs();
  /// Those again in full precision, the best first.
  std::vector<PairTest> best_tests();

  Snapshot save() const;
  void load(const Snapshot& snapshot);

 private:
  static constexpr Index block = 256;

  struct Candidate {
    double share;
    MarkerPair pair;
  };
  struct Harvest {
    std::vector<Candidate> candidates;
    double least_share = 0;
    double tested = 0;
    double notable = 0;
  };

  void test_block(const Design& lent, std::span<const Index> markers, Index thread,
                  Harvest& harvest) const;
  /// Drops all but the best, and raises the share that a candidate needs.
  void thin(std::vector<Candidate>& candidates, double& least_share) const;

  const Design& design_;
  Residual target_;
  Options options_;
  std::vector<double> scores_;
  std::vector<Index> usable_;
  std::vector<Index> own_slots_;

  std::vector<Candidate> best_;
  double least_share_ = 1e-300;
  double tested_ = 0;
  double notable_ = 0;
};

}  // namespace winnow
