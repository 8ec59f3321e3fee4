#include "engine/sampling/chain.hpp"

namespace winnow {
namespace {

/// By then the rounding errors of updates have grown to about those of one score.
constexpr Index sweeps_per_reset = 256;

}  // namespace

Chain::Chain(Analyses& analyses, const Trait& trait, const Model& model, const PriorOptions& priors,
             const ChainOptions& options)
    : analyses_(analyses),
      likelihood_(analyses[0].design(), trait, priors),
      options_(options),
      has_pips_(model.inclusion != nullptr),
      set_counts_(analyses[0], has_pips_, has_pips_) {
  Rng rng(options_.seed, Stream::start, options_.chain);
  for (Index part = 0; part < analyses.size(); ++part) {
    parts_.push_back({analyses[part],
                      model.make_sampler(model.priors_of(priors, analyses, part), analyses[part]),
                      MarkerTally(analyses[part].design().genotypes())});
    parts_.back().rule->start(rng);
  }
}

void Chain::start_from(std::span<const double> means, std::span<const double> inclusions) {
  Rng rng(options_.seed, Stream::start, options_.chain, 1);
  Index first = 0;
  for (Part& part : parts_) {
    const Index markers = part.analysis.design().shard().markers();
    for (const auto& [marker, mean] : list_effects(means.subspan(first, markers))) {
      const double chance = inclusions.empty() ? 1 : inclusions[first + marker];
      if (rng.uniform() <= chance) part.effects.push_back({marker, mean / chance});
    }
    first += markers;
  }
  reset_residual(0);
  likelihood_.draw({}, rng);
}

void Chain::advance(Index worker) {
  Rng rng(options_.seed, Stream::sweep, options_.chain, sweeps_);
  Evidence evidence;
  for (Part& part : parts_) {
    sweep(part, worker, rng);
    evidence = evidence + part.evidence;
  }
  likelihood_.draw(evidence, rng);
  if (parts_[0].rule->scale() != nullptr && analyses_[0].sampler() == Sampler::informed) {
    move_scales(worker, rng);
  }
  if (sweeps_ >= options_.burn_in) {
    if (has_pips_) set_counts_.add(parts_[0].rule->qtl(parts_[0].effects));
    const Residual& fitted = likelihood_.genetic_values();
    if (options_.tracks_genetic_values) track_genetic_values(fitted.unprojected, worker);
    random_effects_.add(likelihood_.random_effects());
    keep_draw(fitted, rng);
  }
  if (++sweeps_ % sweeps_per_reset == 0) reset_residual(worker);
}

void Chain::sweep(Part& part, Index worker, Rng& rng) {
  Sweeper& sweeper = part.analysis.sweeper(worker);
  const Grid& grid = part.rule->begin_sweep({.sweep = sweeps_,
                                             .burn_in = options_.burn_in,
                                             .residual_variance = likelihood_.variance(),
                                             .rng = &rng,
                                             .tally = &part.tally,
                                             .algebra = &sweeper.algebra()});
  if (sweeps_ == options_.burn_in) part.tally.clear();
  sweeper.sweep(grid, *part.rule, part.effects, likelihood_.residual());
  part.evidence = part.rule->end_sweep(part.effects);
}

void Chain::move_scales(Index worker, Rng& rng) {
  for (Part& part : parts_) {
    Evidence of_others;
    for (const Part& other : parts_)
      of_others = of_others + (&other == &part ? Evidence{} : other.evidence);
    part.evidence.squares *= likelihood_.exchange(*part.rule->scale(), of_others, rng);

    Residual fitted = likelihood_.genetic_values();
    for (const Part& other : parts_) {
      if (&other != &part) other.analysis.sweeper(worker).algebra().subtract(other.effects, fitted);
    }
    likelihood_.stretch(*part.rule->scale(), part.effects, fitted, rng);
  }
}

void Chain::reset_residual(Index worker) {
  likelihood_.reset();
  for (const Part& part : parts_) {
    part.analysis.sweeper(worker).algebra().subtract(part.effects, likelihood_.residual());
  }
}

void Chain::track_genetic_values(const RowVector& fitted, Index worker) {
  GeneticValues& values = analyses_.genetic_values(worker);
  // Values that the residual does not hold cost up to half a sweep, so they are taken less often.
  const Index stride = std::clamp<Index>(
      divide_up(8 * values.computed(), analyses_[0].design().rows().size()), 1, 8);
  if ((sweeps_ - options_.burn_in) % stride != 0) return;
  std::vector<Effect> effects;
  Index first = 0;
  for (const Part& part : parts_) {
    effects.append_range(part.effects);
    for (Effect& effect : std::span(effects).last(part.effects.size())) effect.marker += first;
    first += part.analysis.design().shard().markers();
  }
  genetic_values_.add(values.of(effects, fitted));
}

void Chain::keep_draw(const Residual& fitted, Rng& rng) {
  if (!draws_.wants(sweeps_ - options_.burn_in)) return;
  for (const Part& part : parts_) part.rule->record(draws_.numbers());
  const bool any_effects =
      std::ranges::any_of(parts_, [](const Part& part) { return !part.effects.empty(); });
  // Without effects, only rounding would be left, and diagnostics on ranks would magnify it.
  likelihood_.record(any_effects ? analyses_[0].design().dot(fitted, fitted) : 0, rng,
                     draws_.numbers());
  draws_.end_draw();
}

void Chain::save_moments(Snapshot& snapshot) const {
  genetic_values_.save("genetic", snapshot);
  random_effects_.save("random", snapshot);
}

Snapshot Chain::findings(Index /*response*/, bool /*are_final*/) const {
  Snapshot snapshot;
  for (const Part& part : parts_) {
    Snapshot sums;
    part.tally.save(sums);
    append(std::move(sums), snapshot);
  }
  save_moments(snapshot);
  set_counts_.report(snapshot);
  snapshot["draws"] = draws_.numbers();
  return snapshot;
}

Snapshot Chain::save() const {
  Snapshot snapshot{{"sweeps", {static_cast<double>(sweeps_)}}};
  save_moments(snapshot);
  set_counts_.save(snapshot);
  draws_.save("draws", snapshot);
  likelihood_.save(snapshot);
  for (Index part = 0; part < parts_.size(); ++part) {
    Snapshot own;
    parts_[part].tally.save(own);
    save_effects(parts_[part].effects, own);
    parts_[part].rule->save(own);
    nest(prefix_of(part), std::move(own), snapshot);
  }
  return snapshot;
}

void Chain::load(const Snapshot& snapshot) {
  set_counts_.load(snapshot);
  draws_.load("draws", snapshot);
  sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
  genetic_values_ = Moments::load("genetic", snapshot);
  random_effects_ = Moments::load("random", snapshot);
  likelihood_.load(snapshot);
  for (Index part = 0; part < parts_.size(); ++part) {
    const Snapshot own = nested(prefix_of(part), snapshot);
    parts_[part].tally.load(own);
    parts_[part].effects = load_effects(own);
    parts_[part].rule->load(own);
  }
}

}  // namespace winnow
