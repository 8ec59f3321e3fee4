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
      regions_(model.inclusion == nullptr ? nullptr : &analyses[0].regions()),
      region_counts_(regions_ == nullptr ? 0 : regions_->size()),
      group_counts_(regions_ == nullptr ? 0 : analyses[0].groups()) {
  Rng rng(options_.seed, Stream::start, options_.chain);
  for (Index part = 0; part < analyses.size(); ++part) {
    parts_.push_back({analyses[part],
                      model.make_sampler(model.priors_of(priors, analyses, part), analyses[part]),
                      MarkerTally(analyses[part].design().shard())});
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
    if (regions_ != nullptr) count_regions_and_groups();
    if (options_.tracks_genetic_values) track_genetic_values(worker);
    random_effects_.add(likelihood_.random_effects());
    keep_draw(rng);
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

void Chain::track_genetic_values(Index worker) {
  // Values that the residual does not hold cost up to half a sweep, so they are taken less often.
  GeneticValues& values = analyses_.genetic_values(worker);
  const Index stride = std::clamp<Index>(
      divide_up(8 * values.computed(), analyses_[0].design().rows().size()), 1, 8);
  if ((sweeps_ - options_.burn_in) % stride != 0) return;
  std::vector<Effect> effects;
  Index first = 0;
  for (const Part& part : std::span(parts_).first(values.computed() > 0 ? parts_.size() : 0)) {
    for (const auto& [marker, effect] : part.effects) effects.push_back({first + marker, effect});
    first += part.analysis.design().shard().markers();
  }
  genetic_values_.add(values.of(effects, likelihood_.genetic_values().unprojected));
}

void Chain::count_regions_and_groups() {
  const Partition& regions = *regions_;
  const std::span group_of = analyses_[0].group_of();
  groups_hit_.clear();
  Index counted_until = 0;
  for (const Effect& effect : parts_[0].rule->qtl(parts_[0].effects)) {
    if (!group_of.empty()) groups_hit_.push_back(group_of[effect.marker]);
    if (effect.marker < counted_until) continue;
    const Index region = regions.part_of(effect.marker);
    ++region_counts_[region];
    counted_until = regions[region].last;
  }
  std::ranges::sort(groups_hit_);
  for (const Index group : std::span(groups_hit_.begin(), std::ranges::unique(groups_hit_).begin()))
    ++group_counts_[group];
}

void Chain::keep_draw(Rng& rng) {
  if ((sweeps_ - options_.burn_in) % thinning_ != 0) return;
  const Index before = draws_.size();
  for (const Part& part : parts_) part.rule->record(draws_);
  const bool any_effects =
      std::ranges::any_of(parts_, [](const Part& part) { return !part.effects.empty(); });
  likelihood_.record(any_effects, rng, draws_);

  // Past a bound on memory, drop every other draw.
  const Index width = draws_.size() - before;
  const Index count = draws_.size() / width;
  if (count <= std::clamp<Index>(1'000'000 / width, 2'000, 20'000)) return;
  for (Index draw = 2; draw < count; draw += 2) {
    std::copy_n(&draws_[draw * width], width, &draws_[draw / 2 * width]);
  }
  draws_.resize(divide_up(count, 2) * width);
  thinning_ *= 2;
}

void Chain::save_sums(Snapshot& snapshot) const {
  snapshot["region_counts"].assign(region_counts_.begin(), region_counts_.end());
  snapshot["group_counts"].assign(group_counts_.begin(), group_counts_.end());
  snapshot["draws"] = draws_;
  genetic_values_.save("genetic", snapshot);
  random_effects_.save("random", snapshot);
}

Snapshot Chain::findings() const {
  Snapshot snapshot;
  for (const Part& part : parts_) {
    Snapshot sums;
    part.tally.save(sums);
    append(std::move(sums), snapshot);
  }
  save_sums(snapshot);
  snapshot["group_of"].assign(analyses_[0].group_of().begin(), analyses_[0].group_of().end());
  return snapshot;
}

Snapshot Chain::save() const {
  Snapshot snapshot{{"sweeps", {static_cast<double>(sweeps_)}},
                    {"thinning", {static_cast<double>(thinning_)}}};
  save_sums(snapshot);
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
  const auto& counts = snapshot.at("region_counts");
  region_counts_.assign(counts.begin(), counts.end());
  std::ranges::copy(snapshot.at("group_counts"), group_counts_.begin());
  draws_ = snapshot.at("draws");
  sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
  thinning_ = static_cast<Index>(snapshot.at("thinning").at(0));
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
