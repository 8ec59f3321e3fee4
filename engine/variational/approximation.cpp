#include "engine/variational/approximation.hpp"

#include <fmt/format.h>

#include "engine/likelihoods/gaussian.hpp"

namespace winnow {

Approximation::Approximation(Analyses& analyses, const Trait& trait, const Model& model,
                             PriorOptions priors, Index most_sweeps)
    : analyses_(analyses),
      response_(trait.response),
      model_(model),
      priors_(std::move(priors)),
      most_sweeps_(most_sweeps) {
  for (Index part = 0; model.variational.starts_from_ridge && part < analyses.size(); ++part) {
    const Design& design = analyses[part].design();
    evidences_.emplace_back(design, design.residual_of(response_.values),
                            model.priors_of(priors_, analyses, part), noise_prior());
  }
}

InverseGammaPrior Approximation::noise_prior() const {
  return GaussianLikelihood::prior(priors_, analyses_[0].design(), response_);
}

Index Approximation::ascents_wanted() const {
  return 1 + (model_.variational.also_starts_from_spike_slab ? from_spike_slab : plain);
}

Ascent& Approximation::add_ascent() {
  const auto make =
      (ascents_.size() == spike_slab ? *find_model("spike-slab") : model_).variational.make;
  std::vector<Ascent::Part> parts(analyses_.size());
  for (Index part = 0; part < parts.size(); ++part) {
    parts[part].rule = make(model_.priors_of(priors_, analyses_, part), analyses_[part],
                            evidences_.empty() ? NAN : evidences_[part].ratio());
  }
  return ascents_.emplace_back(analyses_, std::move(parts),
                               analyses_[0].design().residual_of(response_.values), noise_prior(),
                               most_sweeps_);
}

void Approximation::advance(Index worker) {
  ++steps_;
  for (Index part = 0; part < evidences_.size(); ++part) {
    if (!evidences_[part].is_complete())
      return evidences_[part].advance(analyses_[part].sweeper(worker).algebra());
  }
  if (ascents_.empty() || ascents_.back().has_ended()) {
    const Index start = ascents_.size();
    if (start == ascents_wanted()) {
      findings_ = conclude(worker);
      return;
    }
    Ascent& ascent = add_ascent();
    if (start == plain && !evidences_.empty()) {
      ascent.start_at(evidences_[0].effects(analyses_[0].sweeper(worker).algebra()), worker);
    }
    if (start == from_spike_slab) ascent.start_near(ascents_[spike_slab], worker);
  }
  ascents_.back().advance(worker);
}

Snapshot Approximation::conclude(Index worker) const {
  const Ascent& best = ascents_.back().bounds().back() > ascents_[plain].bounds().back()
                           ? ascents_.back()
                           : ascents_[plain];
  const Design& design = analyses_[0].design();
  Snapshot findings{{"bounds", best.bounds()}, {"converged", {best.has_converged() ? 1.0 : 0.0}}};
  Residual residual = design.residual_of(response_.values);
  for (Index part = 0; part < analyses_.size(); ++part) {
    DesignAlgebra& algebra = analyses_[part].sweeper(worker).algebra();
    Snapshot own;
    std::vector<double>& effects = own["effects"];
    effects.resize(algebra.design().shard().markers());
    for (const Effect& effect : best.parts()[part].effects) effects[effect.marker] = effect.value;
    Residual of_ascent = best.residual();
    best.parts()[part].rule->conclude(algebra, of_ascent, own);
    best.parts()[part].rule->record(own["estimates"]);
    algebra.subtract(list_effects(effects), residual);
    if (part > 0) own.erase("region_pips");
    append(std::move(own), findings);
  }

  // The factors' own variances ignore linkage, so the genetic variance is taken as what the
  // residual's leaves of the total.
  const double noise = best.residual_variance();
  std::vector<double>& estimates = findings["estimates"];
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
  for (Index part = 0; part < evidences_.size(); ++part) {
    nest(prefix_of(part) + "evidence_", evidences_[part].save(), snapshot);
  }
  for (Index start = 0; start < ascents_.size(); ++start) {
    nest(fmt::format("ascent{}_", start), ascents_[start].save(), snapshot);
  }
  return snapshot;
}

void Approximation::load(const Snapshot& snapshot) {
  steps_ = static_cast<Index>(snapshot.at("steps").at(0));
  for (Index part = 0; part < evidences_.size(); ++part) {
    evidences_[part].load(nested(prefix_of(part) + "evidence_", snapshot));
  }
  for (Index start = 0; start < ascents_wanted(); ++start) {
    const Snapshot state = nested(fmt::format("ascent{}_", start), snapshot);
    if (!state.empty()) add_ascent().load(state);
  }
}

}  // namespace winnow
