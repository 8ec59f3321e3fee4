#include <numbers>

#include "engine/priors/model.hpp"

namespace winnow {
namespace {

/// MBSGS-SS. Each marker's scale tau is zero, or half-normal with the variance s^2 / weight; s^2 ~
/// IG(1, t).
class SparseGroupSpikeSlab final : public GroupRule {
 public:
  explicit SparseGroupSpikeSlab(const GroupProblem& problem)
      : problem_(problem),
        marker_prior_(problem.options.beta("marker_probability", 1, 1)),
        slab_prior_(problem.options.inverse_gamma("slab_variance_ratio", 1,
                                                  problem.is_logistic ? 0.04 : 0.05)),
        is_tuned_(!problem.is_logistic && !slab_prior_.fixed &&
                  !problem.options.priors.contains("slab_variance_ratio")),
        marker_odds_(marker_prior_.odds_of_any(1)),
        slab_(slab_prior_.fixed.value_or(slab_prior_.scale / slab_prior_.shape)),
        direction_(problem.responses) {}

  BetaPrior inclusion() const override { return group_inclusion(problem_); }

  void propose(Index group, std::span<double> scales, RandomPool& random) const override {
    const double sd = std::sqrt(slab_ / problem_.weight_of(group));
    const double probability = marker_odds_ / (1 + marker_odds_);
    for (double& scale : scales)
      scale = (random.uniform() < probability ? sd : 0) * std::abs(random.normal());
  }

  bool selects_markers() const override { return true; }

  double log_prior(Index group, std::span<const double> scales) const override {
    const double precision = problem_.weight_of(group) / slab_;
    const double log_odds = std::log(marker_odds_ * std::sqrt(2 * precision / std::numbers::pi));
    double sum = -static_cast<double>(scales.size()) * std::log1p(marker_odds_);
    for (const double scale : scales)
      sum += scale > 0 ? log_odds - precision * scale * scale / 2 : 0;
    return sum;
  }

  /// A marker without a scale has no row either, so it first gets one from the prior.
  void revise(Index group, std::span<double> scales, GroupConditional& conditional,
              RandomPool& random) override {
    const double slab = slab_ / problem_.weight_of(group);
    for (Index member = 0; member < scales.size(); ++member) {
      const std::span row = conditional.row(member);
      if (scales[member] == 0) conditional.covariance().draw_row(random, direction_);
      for (Index k = 0; k < row.size() && scales[member] > 0; ++k)
        direction_[k] = row[k] / scales[member];
      const auto [slope, curvature] = conditional.along(member, direction_);
      const double sd = 1 / std::sqrt(curvature + 1 / slab);
      const double z = slope * sd;
      const double odds = 2 * marker_odds_ * sd / std::sqrt(slab) *
                          std::exp(std::min(z * z / 2 + log_normal_cdf(z), 300.0));
      scales[member] = random.uniform() * (1 + odds) < odds ? sd * random.positive_normal(z) : 0;
      conditional.set_row(member, scales[member], direction_);
    }
  }

  void end_sweep(GroupState& state, const Covariance& /*covariance*/, RandomPool& random) override {
    double markers = 0;
    Evidence evidence{static_cast<double>(state.active_columns.size()), 0};
    for (const Index group : state.active_groups) {
      markers += static_cast<double>(state.layout[group].size());
      for (const double scale : state.scales_of(group))
        evidence.squares += problem_.weight_of(group) * scale * scale;
    }
    marker_odds_ = marker_prior_.draw_odds(evidence.count, markers - evidence.count, random.rng());
    slab_ = slab_prior_.draw(evidence, random.rng());
  }

  void record(std::vector<double>& draw) const override {
    draw.insert(draw.end(), {marker_odds_ / (1 + marker_odds_), slab_, slab_prior_.scale});
  }

  std::span<double> tuned() override { return {&slab_prior_.scale, is_tuned_ ? Index{1} : 0}; }

  void gather(const GroupState& /*state*/, std::vector<double>& sums) const override {
    sums.resize(1);
    sums[0] += 1 / slab_;
  }

  bool maximise(std::span<const double> sums, double sweeps) override {
    slab_prior_.scale = std::max(sweeps / sums[0], 1 / problem_.freedom());
    return slab_prior_.scale == 1 / problem_.freedom();
  }

  void save(Snapshot& snapshot) const override {
    snapshot["marker_odds"] = {marker_odds_};
    snapshot["slab_variance_ratio"] = {slab_};
    snapshot["slab_scale"] = {slab_prior_.scale};
  }

  void load(const Snapshot& snapshot) override {
    marker_odds_ = snapshot.at("marker_odds").at(0);
    slab_ = snapshot.at("slab_variance_ratio").at(0);
    slab_prior_.scale = snapshot.at("slab_scale").at(0);
  }

 private:
  GroupProblem problem_;
  BetaPrior marker_prior_;
  InverseGammaPrior slab_prior_;
  bool is_tuned_;
  double marker_odds_;
  double slab_;
  std::vector<double> direction_;
};

}  // namespace

Model sparse_group_spike_slab_model() {
  return {.name = "sparse-group-spike-slab",
          .parameter_names = {"n_groups_included", "n_included", "inclusion_probability",
                              "marker_probability", "slab_variance_ratio", "slab_scale"},
          .settings = {{.name = "inclusion_probability", .value = Setting::Value::probability},
                       {.name = "marker_probability", .value = Setting::Value::probability},
                       {"slab_variance_ratio"}},
          .has_loose_parameters = true,
          .groups = {.make = make_group_rule<SparseGroupSpikeSlab>, .selects_groups = true}};
}

}  // namespace winnow
