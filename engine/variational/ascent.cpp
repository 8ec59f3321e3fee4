#include "engine/variational/ascent.hpp"

#include <numbers>

#include "engine/priors/prior_options.hpp"

namespace winnow {

Ascent::Ascent(Analyses& analyses, std::vector<Part> parts, Residual trait,
               InverseGammaPrior noise_prior, Index most_sweeps)
    : analyses_(analyses),
      parts_(std::move(parts)),
      residual_(std::move(trait)),
      noise_prior_(noise_prior),
      most_sweeps_(most_sweeps),
      noise_(InverseGammaPrior{.fixed = noise_prior.fixed.value_or(0.5)}.factor({})) {}

void Ascent::start(Index worker) {
  const Residual trait = residual_;
  for (Index part = 0; part < parts_.size(); ++part) {
    analyses_[part].sweeper(worker).algebra().subtract(parts_[part].effects, residual_);
  }
  // At a ridge solution, y'r is the squares of the residual plus the penalty.
  const Design& design = analyses_[0].design();
  noise_ = noise_prior_.factor({static_cast<double>(design.covariates().degrees_of_freedom()),
                                std::max(design.dot(trait, residual_), 1e-6)});
}

void Ascent::start_at(std::vector<Effect> effects, Index worker) {
  parts_[0].effects = std::move(effects);
  start(worker);
}

void Ascent::start_near(const Ascent& other, Index worker) {
  for (Index part = 0; part < parts_.size(); ++part)
    parts_[part].effects = other.parts_[part].effects;
  start(worker);
  for (Part& part : parts_) part.rule->start_near(part.effects, residual_variance());
}

void Ascent::advance(Index worker) {
  SweepSums sums;
  for (Index part = 0; part < parts_.size(); ++part) {
    auto& [rule, effects] = parts_[part];
    analyses_[part].sweeper(worker).sweep(rule->begin_sweep(noise_), *rule, effects, residual_);
    const SweepSums own = rule->end_sweep();
    sums = {sums.evidence + own.evidence, sums.bound + own.bound, own.is_warming_up};
  }
  const Design& design = analyses_[0].design();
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
  save_residual("residual", residual_, snapshot);
  for (Index part = 0; part < parts_.size(); ++part) {
    Snapshot own;
    save_effects(parts_[part].effects, own);
    parts_[part].rule->save(own);
    nest(prefix_of(part), std::move(own), snapshot);
  }
  return snapshot;
}

void Ascent::load(const Snapshot& snapshot) {
  bounds_ = snapshot.at("bounds");
  noise_ = {snapshot.at("noise").at(0), snapshot.at("noise").at(1), 0};
  residual_ = load_residual("residual", snapshot);
  for (Index part = 0; part < parts_.size(); ++part) {
    const Snapshot own = nested(prefix_of(part), snapshot);
    parts_[part].effects = load_effects(own);
    parts_[part].rule->load(own);
  }
}

}  // namespace winnow
