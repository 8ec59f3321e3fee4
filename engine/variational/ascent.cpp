#include "engine/variational/ascent.hpp"

#include <numbers>

namespace winnow {

Ascent::Ascent(std::unique_ptr<VariationalRule> rule, Residual trait, InverseGammaPrior noise_prior,
               Index most_sweeps)
    : rule_(std::move(rule)),
      residual_(std::move(trait)),
      noise_prior_(noise_prior),
      most_sweeps_(most_sweeps),
      noise_(InverseGammaPrior{.fixed = noise_prior.fixed.value_or(0.5)}.factor({})) {}

void Ascent::start_at(std::vector<Effect> effects, DesignAlgebra& algebra) {
  const Residual trait = residual_;
  effects_ = std::move(effects);
  algebra.subtract(effects_, residual_);
  // At a ridge solution, y'r is the squares of the residual plus the penalty.
  noise_ =
      noise_prior_.factor({static_cast<double>(algebra.design().covariates().degrees_of_freedom()),
                           std::max(algebra.design().dot(trait, residual_), 1e-6)});
}

void Ascent::start_near(const Ascent& other, DesignAlgebra& algebra) {
  start_at(other.effects_, algebra);
  rule_->start_near(effects_, residual_variance());
}

void Ascent::advance(Sweeper& sweeper) {
  sweeper.sweep(rule_->begin_sweep(noise_), *rule_, effects_, residual_);
  const SweepSums sums = rule_->end_sweep();
  const Design& design = sweeper.algebra().design();
  const auto freedom = static_cast<double>(design.covariates().degrees_of_freedom());
  const Evidence evidence = sums.evidence + Evidence{freedom, design.dot(residual_, residual_)};
  noise_ = noise_prior_.factor(evidence);
  if (sums.is_warming_up) return;
  bounds_.push_back(sums.bound - noise_.divergence - freedom / 2 * std::log(2 * std::numbers::pi) -
                    (evidence.count * noise_.mean_log + evidence.squares * noise_.mean_inverse) /
                        2);
}

bool Ascent::has_converged() const {
  return bounds_.size() > 1 && bounds_.back() - bounds_[bounds_.size() - 2] < tolerance;
}

Snapshot Ascent::save() const {
  Snapshot snapshot{{"bounds", bounds_}, {"noise", {noise_.mean_inverse, noise_.mean_log}}};
  save_effects(effects_, snapshot);
  save_residual("residual", residual_, snapshot);
  rule_->save(snapshot);
  return snapshot;
}

void Ascent::load(const Snapshot& snapshot) {
  bounds_ = snapshot.at("bounds");
  noise_ = {snapshot.at("noise").at(0), snapshot.at("noise").at(1), 0};
  effects_ = load_effects(snapshot);
  residual_ = load_residual("residual", snapshot);
  rule_->load(snapshot);
}

}  // namespace winnow
