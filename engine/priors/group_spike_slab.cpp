#include "engine/priors/model.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// MBGL-SS. A group's scale is tau, with tau^2 ~ Gamma((q m + 1) / 2, weight * lambda^2 / 2) for m
/// markers and q responses, so that its slab is the group lasso's.
class GroupSpikeSlab final : public GroupRule {
 public:
  explicit GroupSpikeSlab(const GroupProblem& problem) : problem_(problem) {
    const PriorOptions& options = problem.options;
    double typical = 0;
    for (Index group = 0; group < problem.layout.groups(); ++group) {
      const double members =
          problem.is_logistic ? 1 : static_cast<double>(problem.layout[group].size());
      typical +=
          2 * shape(group) * members / weight(group) / static_cast<double>(problem.layout.groups());
    }
    largest_ = problem.freedom() * typical;
    for (const double ratio : options.value_of("slab_variance_ratio"))
      fixed_scale_ = std::sqrt(ratio);
    gamma_prior_ = options.prior_of("lambda_squared", {});
    const std::vector<double> fixed = options.value_of("lambda_squared");
    is_tuned_ = fixed.empty() && gamma_prior_.empty() && !fixed_scale_ && !problem.is_logistic;
    const double start = (problem.is_logistic ? 25 : 10) * typical;
    lambdas_.assign(is_tuned_ && options.groups.tunes_each ? problem.layout.groups() : 1,
                    fixed.empty() ? start : fixed[0]);
  }

  BetaPrior inclusion() const override { return group_inclusion(problem_); }

  void propose(Index group, std::span<double> scales, RandomPool& random) const override {
    std::ranges::fill(scales, fixed_scale_
                                  ? *fixed_scale_
                                  : std::sqrt(2 * random.gamma(shape(group)) / rate(group)));
  }

  void end_sweep(GroupState& state, const Covariance& covariance, RandomPool& random) override {
    if (fixed_scale_) return;
    for (const Index group : state.active_groups) {
      double squares = 0;
      for (Index column = state.layout[group].first; column < state.layout[group].last; ++column) {
        squares += covariance.product(state.row(column).data(), state.row(column).data());
      }
      std::ranges::fill(
          state.scales_of(group),
          1 / std::sqrt(random.inverse_gaussian(std::sqrt(rate(group) / squares), rate(group))));
    }
    if (gamma_prior_.empty()) return;
    std::vector<double> sums;
    gather(state, sums);
    lambdas_[0] = random.gamma(gamma_prior_[0] + sums[0]) / (gamma_prior_[1] + sums[1]);
  }

  void record(std::vector<double>& draw) const override {
    draw.push_back(lambdas_.size() == 1
                       ? lambdas_[0]
                       : kernels::sum(lambdas_) / static_cast<double>(lambdas_.size()));
  }

  std::span<double> tuned() override {
    return std::span(lambdas_).first(is_tuned_ ? lambdas_.size() : 0);
  }

  /// For each lambda, what the active groups add to the shape and to the rate of its gamma
  /// likelihood.
  void gather(const GroupState& state, std::vector<double>& sums) const override {
    sums.resize(2 * lambdas_.size());
    for (const Index group : state.active_groups) {
      sums[2 * index_of(group)] += shape(group);
      sums[2 * index_of(group) + 1] +=
          weight(group) * std::pow(state.scales[state.layout[group].first], 2) / 2;
    }
  }

  /// A shared lambda leaves out the null groups, which would only echo it. A group's own needs that
  /// echo, or one active sweep would set it.
  bool maximise(std::span<const double> sums, double sweeps) override {
    for (Index at = 0; at < lambdas_.size(); ++at) {
      const double echo = lambdas_.size() == 1 ? 0 : sweeps * shape(at) - sums[2 * at];
      if (sums[2 * at] > 0)
        lambdas_[at] =
            std::min((sums[2 * at] + echo) / (sums[2 * at + 1] + echo / lambdas_[at]), largest_);
    }
    return std::ranges::min(lambdas_) == largest_;
  }

  void save(Snapshot& snapshot) const override { snapshot["lambda_squared"] = lambdas_; }
  void load(const Snapshot& snapshot) override { lambdas_ = snapshot.at("lambda_squared"); }

 private:
  Index index_of(Index group) const { return lambdas_.size() == 1 ? 0 : group; }
  double shape(Index group) const {
    return static_cast<double>(problem_.responses * problem_.layout[group].size() + 1) / 2;
  }
  double weight(Index group) const {
    return problem_.weight_of(group) * static_cast<double>(problem_.options.groups.ignores_sizes
                                                               ? 1
                                                               : problem_.layout[group].size());
  }
  double rate(Index group) const { return weight(group) * lambdas_[index_of(group)]; }

  GroupProblem problem_;
  std::optional<double> fixed_scale_;
  std::vector<double> gamma_prior_;  ///< of lambda^2, if it has one
  bool is_tuned_;
  double largest_;
  std::vector<double> lambdas_;  ///< squared; one, or one for each group
};

}  // namespace

BetaPrior group_inclusion(const GroupProblem& problem) {
  return problem.options.beta(
      "inclusion_probability", 1,
      std::max(1.0, static_cast<double>(problem.layout.groups()) / problem.options.qtl));
}

Model group_spike_slab_model() {
  return {.name = "group-spike-slab",
          .parameter_names = {"n_groups_included", "n_included", "inclusion_probability",
                              "lambda_squared"},
          .settings = {{.name = "inclusion_probability", .value = Setting::Value::probability},
                       {"lambda_squared"},
                       {"slab_variance_ratio", 0}},
          .groups = {.make = make_group_rule<GroupSpikeSlab>,
                     .selects_groups = true,
                     .has_equal_scales = true}};
}

}  // namespace winnow
