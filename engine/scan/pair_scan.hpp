#pragma once

#include "engine/data/trait.hpp"
#include "engine/epistasis/pair_search.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

/// Tests the product of every pair of markers beside the two, and lists the best. A binary trait's
/// pairs are ranked on the linear scale, and those listed are then tested by logistic regression.
class PairScan final : public Job {
 public:
  PairScan(const Design& design, const Trait& trait, bool is_logistic, Index listed, Index threads);

  Index steps() const { return search_.steps(); }
  Index steps_done() const override { return done_; }
  void advance(Index /*worker*/) override { search_.run(done_++); }
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// The "tests" of the listed pairs, with their "firsts", "seconds" and "linkages"; and the
  /// "counts" of those tested, and of those that pass Bonferroni's 5% threshold on the linear
  /// scale. Collective over the team.
  Snapshot findings();

 private:
  void test_by_logistic_regression(std::span<const PairTest> pairs, std::span<Test> tests) const;

  const Design& design_;
  const Trait& trait_;
  bool is_logistic_;
  Index threads_;
  PairSearch search_;
  Index done_ = 0;
};

}  // namespace winnow
