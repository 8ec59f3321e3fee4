#include "engine/priors/spike_slab.hpp"

namespace winnow {
namespace {

/// A marker has no effect on any response, or a row from N(0, slab * covariance).
class JointSpikeSlab final : public GroupRule {
 public:
  explicit JointSpikeSlab(const GroupProblem& problem)
      : prior_(problem.options, problem.layout.design()),
        slab_(prior_.slab.fixed.value_or(prior_.slab.scale / prior_.slab.shape)) {}

  BetaPrior inclusion() const override { return prior_.inclusion; }
  std::optional<double> common_scale() const override { return std::sqrt(slab_); }
  void propose(Index /*group*/, std::span<double> scales, RandomPool& /*random*/) const override {
    scales[0] = std::sqrt(slab_);
  }

  void end_sweep(GroupState& state, const Covariance& covariance, RandomPool& random) override {
    Evidence evidence{static_cast<double>(state.active_columns.size() * state.responses), 0};
    for (const Index column : state.active_columns)
      evidence.squares += covariance.product(state.row(column).data(), state.row(column).data());
    slab_ = prior_.slab.redraw(slab_, evidence, random.rng());
    for (const Index column : state.active_columns) state.scales[column] = std::sqrt(slab_);
  }

  void record(std::vector<double>& draw) const override { draw.push_back(slab_); }
  void save(Snapshot& snapshot) const override { snapshot["slab_variance_ratio"] = {slab_}; }
  void load(const Snapshot& snapshot) override { slab_ = snapshot.at("slab_variance_ratio").at(0); }

 private:
  SpikeSlabPrior prior_;
  double slab_;
};

}  // namespace

std::unique_ptr<GroupRule> make_joint_spike_slab(const GroupProblem& problem) {
  return std::make_unique<JointSpikeSlab>(problem);
}

}  // namespace winnow
