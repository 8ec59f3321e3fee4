#include "engine/variational/approximation.hpp"

#include <fmt/core.h>

#include "engine/likelihoods/gaussian.hpp"

namespace winnow {

Approximation::Approximation(Analysis& analysis, const Trait& trait, const Model& model,
                             PriorOptions priors, Index most_sweeps)
    : analysis_(analysis),
      response_(trait.response),
      model_(model),
      priors_(std::move(priors)),
      most_sweeps_(most_sweeps) {
  const Design& design = analysis.design();
  if (model.variational.starts_from_ridge) {
    evidence_.emplace(design, design.residual_of(response_.values), priors_,
                      GaussianLikelihood::prior(priors_, analysis_.design(), response_));
  }
}

Index Approximation::ascents_wanted() const {
  return 1 + (model_.variational.also_starts_from_spike_slab ? from_spike_slab : plain);
}

Ascent& Approximation::add_ascent() {
  const auto make = (ascents_.size() == spike_slab ? spike_slab_model() : model_).variational.make;
  return ascents_.emplace_back(make(priors_, analysis_, evidence_ ? evidence_->ratio() : NAN),
                               analysis_.design().residual_of(response_.values),
                               GaussianLikelihood::prior(priors_, analysis_.design(), response_),
                               most_sweeps_);
}

void Approximation::advance(Index worker) {
  ++steps_;
  Sweeper& sweeper = analysis_.sweeper(worker);
  if (evidence_ && !evidence_->is_complete()) return evidence_->advance(sweeper.algebra());
  if (ascents_.empty() || ascents_.back().has_ended()) {
    const Index start = ascents_.size();
    if (start == ascents_wanted()) {
      findings_ = conclude(sweeper.algebra());
      return;
    }
    Ascent& ascent = add_ascent();
    if (start == plain && evidence_)
      ascent.start_at(evidence_->effects(sweeper.algebra()), sweeper.algebra());
    if (start == from_spike_slab) ascent.start_near(ascents_[spike_slab], sweeper.algebra());
  }
  ascents_.back().advance(sweeper);
}

Snapshot Approximation::conclude(DesignAlgebra& algebra) const {
  const Ascent& best = ascents_.back().bounds().back() > ascents_[plain].bounds().back()
                           ? ascents_.back()
                           : ascents_[plain];
  const Design& design = analysis_.design();
  Snapshot findings{{"bounds", best.bounds()}, {"converged", {best.has_converged() ? 1.0 : 0.0}}};
  std::vector<double>& effects = findings["effects"];
  effects.resize(design.shard().markers());
  for (const Effect& effect : best.effects()) effects[effect.marker] = effect.value;
  Residual residual = best.residual();
  best.rule().conclude(algebra, residual, findings);
  residual = design.residual_of(response_.values);
  algebra.subtract(list_effects(effects), residual);

  // The factors' own variances ignore linkage, so the genetic variance is taken as what the
  // residual's leaves of the total.
  const double noise = best.residual_variance();
  std::vector<double>& estimates = findings["estimates"];
  best.rule().record(estimates);
  std::ranges::copy(GaussianLikelihood::variance_parameters(design, response_,
                                                            std::max(0.0, 1 - noise), 0, noise),
                    std::back_inserter(estimates));
  std::ranges::copy(
      response_.coefficients(design.covariates(), residual.coordinates, [] { return 0; }),
      std::back_inserter(estimates));
  return findings;
}

Snapshot Approximation::save() const {
  Snapshot snapshot{{"steps", {static_cast<double>(steps_)}}};
  if (evidence_) nest("evidence_", evidence_->save(), snapshot);
  for (Index start = 0; start < ascents_.size(); ++start) {
    nest(fmt::format("ascent{}_", start), ascents_[start].save(), snapshot);
  }
  return snapshot;
}

void Approximation::load(const Snapshot& snapshot) {
  steps_ = static_cast<Index>(snapshot.at("steps").at(0));
  if (evidence_) evidence_->load(nested("evidence_", snapshot));
  for (Index start = 0; start < ascents_wanted(); ++start) {
    const Snapshot state = nested(fmt::format("ascent{}_", start), snapshot);
    if (!state.empty()) add_ascent().load(state);
  }
}

}  // namespace winnow
