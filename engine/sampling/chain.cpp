#include "engine/sampling/chain.hpp"

namespace winnow {

Chain::Chain(Analysis& analysis, GaussianLikelihood likelihood, std::unique_ptr<GibbsRule> rule,
             const ChainOptions& options)
    : analysis_(analysis),
      likelihood_(std::move(likelihood)),
      rule_(std::move(rule)),
      options_(options),
      tally_(analysis.design().shard()),
      region_counts_(analysis.regions().size()) {
  Rng rng(options_.seed, Stream::start, options_.chain);
  rule_->start(rng);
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
  likelihood_.draw_variance(rule_->end_sweep(effects_), rng);
  if (sweeps_ >= options_.burn_in) {
    count_regions();
    keep_draw(rng);
  }
  ++sweeps_;
}

void Chain::count_regions() {
  const Partition& regions = analysis_.regions();
  Index counted_until = 0;
  for (const Effect& effect : effects_) {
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
  return snapshot;
}

Snapshot Chain::save() const {
  Snapshot snapshot = findings();
  snapshot["sweeps"] = {static_cast<double>(sweeps_)};
  snapshot["thinning"] = {static_cast<double>(thinning_)};
  auto& markers = snapshot["effect_markers"];
  auto& values = snapshot["effect_values"];
  for (const Effect& effect : effects_) {
    markers.push_back(static_cast<double>(effect.marker));
    values.push_back(effect.value);
  }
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
  effects_.clear();
  const auto& values = snapshot.at("effect_values");
  for (const double marker : snapshot.at("effect_markers")) {
    effects_.push_back({static_cast<Index>(marker), values.at(effects_.size())});
  }
  likelihood_.load(snapshot);
  rule_->load(snapshot);
}

}  // namespace winnow
