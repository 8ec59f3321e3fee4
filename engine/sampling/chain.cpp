#include "engine/sampling/chain.hpp"

namespace winnow {
namespace {

/// By then the rounding errors of updates have grown to about those of one score.
constexpr Index sweeps_per_reset = 256;

}  // namespace

Chain::Chain(Analysis& analysis, const Trait& trait, const Model& model, const PriorOptions& priors,
             const ChainOptions& options)
    : analysis_(analysis),
      likelihood_(analysis.design(), trait, priors),
      rule_(model.make_sampler(priors, analysis)),
      options_(options),
      tally_(analysis.design().shard()),
      regions_(model.inclusion == nullptr ? nullptr : &analysis.regions()),
      region_counts_(regions_ == nullptr ? 0 : regions_->size()) {
  Rng rng(options_.seed, Stream::start, options_.chain);
  rule_->start(rng);
}

void Chain::start_from(std::span<const double> means, std::span<const double> inclusions) {
  Rng rng(options_.seed, Stream::start, options_.chain, 1);
  for (const auto& [marker, mean] : list_effects(means)) {
    const double chance = inclusions.empty() ? 1 : inclusions[marker];
    if (rng.uniform() <= chance) effects_.push_back({marker, mean / chance});
  }
  likelihood_.reset(effects_, analysis_.sweeper(0).algebra());
  likelihood_.draw({}, rng);
}

void Chain::advance(Index worker) {
  Rng rng(options_.seed, Stream::sweep, options_.chain, sweeps_);
  const Grid& grid = rule_->begin_sweep({.sweep = sweeps_,
                                         .burn_in = options_.burn_in,
                                         .residual_variance = likelihood_.variance(),
                                         .rng = &rng,
                                         .tally = &tally_,
                                         .algebra = &analysis_.sweeper(worker).algebra()});
  if (sweeps_ == options_.burn_in) tally_.clear();
  analysis_.sweeper(worker).sweep(grid, *rule_, effects_, likelihood_.residual());
  likelihood_.draw(rule_->end_sweep(effects_), rng);
  if (rule_->scale() != nullptr && analysis_.sampler() == Sampler::informed) {
    likelihood_.move_scale(*rule_->scale(), effects_, rng);
  }
  if (sweeps_ >= options_.burn_in) {
    if (regions_ != nullptr) count_regions();
    if (options_.tracks_genetic_values) track_genetic_values(worker);
    random_effects_.add(likelihood_.random_effects());
    keep_draw(rng);
  }
  if (++sweeps_ % sweeps_per_reset == 0)
    likelihood_.reset(effects_, analysis_.sweeper(worker).algebra());
}

void Chain::track_genetic_values(Index worker) {
  // Values that the residual does not hold cost up to half a sweep, so they are taken less often.
  GeneticValues& values = analysis_.genetic_values(worker);
  const Index stride =
      std::clamp<Index>(divide_up(8 * values.computed(), analysis_.design().rows().size()), 1, 8);
  if ((sweeps_ - options_.burn_in) % stride != 0) return;
  genetic_values_.add(values.of(effects_, likelihood_.genetic_values().unprojected));
}

void Chain::count_regions() {
  const Partition& regions = *regions_;
  Index counted_until = 0;
  for (const Effect& effect : rule_->qtl(effects_)) {
    if (effect.marker < counted_until) continue;
    const Index region = regions.part_of(effect.marker);
    ++region_counts_[region];
    counted_until = regions[region].last;
  }
}

void Chain::keep_draw(Rng& rng) {
  if ((sweeps_ - options_.burn_in) % thinning_ != 0) return;
  const Index before = draws_.size();
  rule_->record(draws_);
  likelihood_.record(!effects_.empty(), rng, draws_);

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

Snapshot Chain::findings() const {
  Snapshot snapshot;
  tally_.save(snapshot);
  snapshot["region_counts"].assign(region_counts_.begin(), region_counts_.end());
  snapshot["draws"] = draws_;
  genetic_values_.save("genetic", snapshot);
  random_effects_.save("random", snapshot);
  return snapshot;
}

Snapshot Chain::save() const {
  Snapshot snapshot = findings();
  snapshot["sweeps"] = {static_cast<double>(sweeps_)};
  snapshot["thinning"] = {static_cast<double>(thinning_)};
  save_effects(effects_, snapshot);
  likelihood_.save(snapshot);
  rule_->save(snapshot);
  return snapshot;
}

void Chain::load(const Snapshot& snapshot) {
  tally_.load(snapshot);
  const auto& counts = snapshot.at("region_counts");
  region_counts_.assign(counts.begin(), counts.end());
  draws_ = snapshot.at("draws");
  sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
  thinning_ = static_cast<Index>(snapshot.at("thinning").at(0));
  genetic_values_ = Moments::load("genetic", snapshot);
  random_effects_ = Moments::load("random", snapshot);
  effects_ = load_effects(snapshot);
  likelihood_.load(snapshot);
  rule_->load(snapshot);
}

}  // namespace winnow
