#pragma once

#include "engine/groups/group_chain.hpp"

namespace winnow {

/// Monte Carlo EM for what a rule leaves to it, before the chains. Its steps are sweeps.
class GroupTuner final : public Job {
 public:
  GroupTuner(const GroupTask& task, std::uint64_t seed);

  Index steps_done() const override { return sampler_.sweeps(); }
  bool is_finished() const override;
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;
  /// The "tuned" values, the number of "rounds", and whether it "is_at_limit".
  Snapshot findings();

 private:
  GroupTask task_;
  std::uint64_t seed_;
  GroupSampler sampler_;
  bool has_work_;
  std::vector<double> sums_;
  std::vector<double> logarithms_;  ///< of the first tuned value, after each round
  std::vector<double> limits_;      ///< 1 for each round that reached the limit
};

}  // namespace winnow
