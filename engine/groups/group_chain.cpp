#include "engine/groups/group_chain.hpp"

#include "engine/sampling/marker_tally.hpp"
#include "engine/sampling/moments.hpp"

namespace winnow {

GroupChain::GroupChain(const GroupTask& task, const ChainOptions& options,
                       std::span<const double> tuned)
    : task_(task),
      options_(options),
      sampler_(task.sampler()),
      set_counts_(task.analyses[0], task.model.inclusion != nullptr, true),
      effect_sums_(sampler_.state().effects.size()),
      square_sums_(effect_sums_),
      effects_(200, 5'000, 1'500'000),
      latest_(task.traits.size()) {
  std::ranges::copy(tuned, sampler_.rule().tuned().begin());
}

void GroupChain::advance(Index worker) {
  const Index sweep = sampler_.sweeps();
  if (task_.analyses[0].sampler() == Sampler::informed) {
    if (VisitRates::is_time_to_learn(sweep, options_.burn_in)) sampler_.learn_rates(sweep);
    if (ProxySets::is_time_to_learn(sweep, options_.burn_in))
      sampler_.find_distant_proxies(task_.algebra(worker));
  }
  if (sweep == options_.burn_in) sampler_.clear_sums();
  RandomPool random(Rng(options_.seed, Stream::sweep, options_.chain, sweep));
  sampler_.sweep(task_.algebra(worker), random);
  if (sweep < options_.burn_in) return;
  add_to_sums();
  if (parameters_.wants(sweep - options_.burn_in)) keep_parameters(random);
  if (effects_.wants(sweep - options_.burn_in)) keep_effects();
}

void GroupChain::add_to_sums() {
  const GroupState& state = sampler_.state();
  qtl_.clear();
  for (const Index column : state.active_columns) {
    qtl_.push_back({task_.layout.marker(column), 1});
    for (Index at = column * state.responses; at < (column + 1) * state.responses; ++at) {
      effect_sums_[at] += state.effects[at];
      square_sums_[at] += state.effects[at] * state.effects[at];
    }
  }
  set_counts_.add(qtl_);
}

void GroupChain::keep_parameters(RandomPool& random) {
  const GroupState& state = sampler_.state();
  for (std::vector<double>& draw : latest_) {
    draw.clear();
    if (task_.model.groups.selects_groups) {
      draw.push_back(
          static_cast<double>(std::ranges::count_if(state.active_groups, [&](Index group) {
            const double* scales = &state.scales[task_.layout[group].first];
            return std::any_of(scales, scales + task_.layout[group].size(),
                               [](double scale) { return scale > 0; });
          })));
    }
    draw.insert(draw.end(), {static_cast<double>(state.active_columns.size()),
                             sampler_.inclusion_probability()});
    sampler_.rule().record(draw);
  }
  sampler_.likelihood().record(state, random, latest_);
  std::vector<double>& numbers = parameters_.numbers();
  for (const std::vector<double>& draw : latest_) {
    numbers.push_back(static_cast<double>(draw.size()));
    numbers.append_range(draw);
  }
  parameters_.end_draw();
}

void GroupChain::keep_effects() {
  const GroupState& state = sampler_.state();
  std::vector<double>& numbers = effects_.numbers();
  for (const Index column : state.active_columns) {
    numbers.push_back(static_cast<double>(column));
    numbers.append_range(state.row(column));
  }
  effects_.end_draw();
}

std::vector<Effect> GroupChain::effects_of(Index draw, Index response) const {
  const double unit = sampler_.likelihood().unit(response);
  std::vector<Effect> effects;
  for (std::span rest = effects_[draw]; !rest.empty(); rest = rest.subspan(1 + latest_.size())) {
    effects.push_back(
        {task_.layout.marker(static_cast<Index>(rest[0])), unit * rest[1 + response]});
  }
  std::ranges::sort(effects, {}, &Effect::marker);
  return effects;
}

Snapshot GroupChain::findings(Index response, bool are_final) const {
  Snapshot found;
  const auto& [inclusions, effects, squares] = MarkerEstimates::names;
  for (const char* name : MarkerEstimates::names)
    found[name].resize(task_.layout.design().shard().markers());
  const double unit = sampler_.likelihood().unit(response);
  std::array sums{found[inclusions].data(), found[effects].data(), found[squares].data()};
  for (Index column = 0; column < task_.layout.columns(); ++column) {
    const Index marker = task_.layout.marker(column);
    sums[0][marker] = sampler_.inclusion_sums()[column];
    sums[1][marker] = unit * effect_sums_[column * latest_.size() + response];
    sums[2][marker] = unit * unit * square_sums_[column * latest_.size() + response];
  }
  set_counts_.report(found);

  std::vector<double>& draws = found["draws"];
  for (Index draw = 0; draw < parameters_.size(); ++draw) {
    std::span rest = parameters_[draw];
    for (Index skipped = 0; skipped < response; ++skipped)
      rest = rest.subspan(1 + static_cast<Index>(rest[0]));
    std::ranges::copy(rest.subspan(1, static_cast<Index>(rest[0])), std::back_inserter(draws));
  }

  // Genetic values' standard deviations come from some of the stored draws.
  Moments genetic_values;
  std::vector<double>& effect_draws = found["effect_draws"];
  for (Index draw = 0; are_final && options_.tracks_genetic_values && draw < effects_.size();
       ++draw) {
    const std::vector<Effect> own = effects_of(draw, response);
    effect_draws.push_back(static_cast<double>(own.size()));
    for (const auto& [marker, effect] : own)
      effect_draws.insert(effect_draws.end(), {static_cast<double>(marker), effect});
    if (draw % divide_up(effects_.size(), 200) == 0)
      genetic_values.add(task_.analyses.genetic_values(0).of(own));
  }
  genetic_values.save("genetic", found);
  Moments().save("random", found);
  return found;
}

Snapshot GroupChain::save() const {
  Snapshot snapshot{{"effect_sums", effect_sums_}, {"square_sums", square_sums_}};
  sampler_.save(snapshot);
  set_counts_.save(snapshot);
  parameters_.save("draws", snapshot);
  effects_.save("effect_draws", snapshot);
  return snapshot;
}

void GroupChain::load(const Snapshot& snapshot) {
  effect_sums_ = snapshot.at("effect_sums");
  square_sums_ = snapshot.at("square_sums");
  sampler_.load(snapshot);
  set_counts_.load(snapshot);
  parameters_.load("draws", snapshot);
  effects_.load("effect_draws", snapshot);
}

}  // namespace winnow
