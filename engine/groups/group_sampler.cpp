#include "engine/groups/group_sampler.hpp"

#include <ranges>

#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

double odds_from(double log_bayes_factor) {
  const double at_least = log_bayes_factor > -300 ? log_bayes_factor : -300;
  return kernels::bounded_exp(at_least < 300 ? at_least : 300);
}

/// A second rate, for a costly likelihood, from the rough odds.
double chance_of_a_closer_look(double odds) { return std::clamp(4 * odds, 0.002, 1.0); }

}  // namespace

GroupSampler::GroupSampler(const GroupLayout& layout, std::span<const Trait> traits,
                           const Model& model, const PriorOptions& priors, const Options& options)
    : layout_(layout),
      relocates_(options.relocates),
      rule_(model.groups.make({layout, priors, traits.size(), options.is_logistic})),
      likelihood_(options.is_logistic
                      ? logistic_studies(layout, traits, priors, model.groups.selects_groups)
                      : joint_gaussian(layout, traits, priors, options.cache_bytes)),
      state_(layout, traits.size()),
      odds_({layout, priors}, rule_->inclusion()),
      conditional_(likelihood_->covariance()),
      swaps_(state_, *likelihood_, *rule_, odds_),
      collapsed_(state_, *likelihood_),
      rates_(layout.groups()),
      inclusion_sums_(layout.columns()) {}

void GroupSampler::sweep(DesignAlgebra& algebra, RandomPool& random) {
  likelihood_->begin_sweep(algebra, random);
  rates_.draw({0, layout_.groups()}, state_.active_groups, random.rng(), all_visits_);
  for (std::span<const Index> rest = all_visits_; !rest.empty();
       rest = rest.subspan(visits_.size())) {
    const Index window = layout_.windows().part_of(rest[0]);
    visits_ = {rest.begin(), std::ranges::lower_bound(rest, layout_.windows()[window].last)};
    likelihood_->open(window, wanted_columns(random));
    if (rule_->common_scale()) {
      move_singles(layout_.windows()[window], random);
    } else {
      for (Index at = 0; at < visits_.size(); ++at) {
        if (const Index later = at + 5; layout_.windows().size() > 4 && later < visits_.size())
          layout_.prefetch(visits_[later], state_.scales_of(visits_[later]));
        decide(visits_[at], random.uniform(), random);
      }
    }
    likelihood_->close();
  }

  state_.take_stock();
  if (relocates_ && !rule_->common_scale()) swaps_.swap_nearby(algebra, random);
  swaps_.swap_afar(sweeps_, random);
  evidence_.count = 0;
  evidence_.sums.assign(state_.responses * state_.responses, 0);
  for (const Index column : state_.active_columns)
    evidence_.add(state_.row(column), 1 / (state_.scales[column] * state_.scales[column]));
  likelihood_->end_sweep(state_, evidence_, random);
  rule_->end_sweep(state_, likelihood_->covariance(), random);
  odds_.draw(state_.active_groups.size(), random);
  if (++sweeps_ % 256 == 0) likelihood_->refresh(state_, algebra);
}

std::span<const Index> GroupSampler::wanted_columns(RandomPool& random) {
  if (rule_->common_scale()) return visits_;
  wanted_.clear();
  for (const Index group : visits_) {
    const bool is_active = state_.is_active[group] != 0;
    if (!is_active) rule_->propose(group, state_.scales_of(group), random);
    Index count = wanted_.size();
    wanted_.resize(count + layout_[group].size());
    for (Index column = layout_[group].first; column < layout_[group].last; ++column) {
      wanted_[count] = column;
      count += is_active || state_.scales[column] > 0 ? 1 : 0;
    }
    wanted_.resize(count);
  }
  return wanted_;
}

void GroupSampler::open(Index group) {
  conditional_.open(layout_[group].size(), likelihood_->scores_from(layout_[group].first),
                    likelihood_->stride());
}

bool GroupSampler::decide(Index group, double uniform, RandomPool& random) {
  const bool was_active = state_.is_active[group] != 0;
  const std::span scales = state_.scales_of(group);
  open(group);
  Curvature curvature;
  if (was_active) {
    curvature = likelihood_->curvature(group, {});
    conditional_.take_out(state_.row(layout_[group].first).data(), curvature);
    rule_->revise(group, scales, conditional_, random);
  }

  double odds = prior_odds(group);
  if (const std::optional<Curvature> rough = likelihood_->rough_curvature(group)) {
    const double chance =
        chance_of_a_closer_look(odds * odds_from(conditional_.log_bayes_factor(scales, *rough)));
    if (!was_active && uniform >= chance) return false;
    odds /= chance;
    uniform = random.uniform();
  }
  if (!was_active) curvature = likelihood_->curvature(group, scales);
  odds *= odds_from(conditional_.log_bayes_factor(scales, curvature));

  const double probability = odds / (1 + odds);
  double* sums = &inclusion_sums_[layout_[group].first];
  for (Index member = 0; member < scales.size(); ++member)
    sums[member] += scales[member] > 0 ? probability : 0;
  const bool is_active = uniform < probability;
  if (!is_active && !was_active) return false;
  if (is_active) conditional_.draw(random);
  set_effects(group, is_active);
  return true;
}

void GroupSampler::set_effects(Index group, bool is_active) {
  const MarkerRange columns = layout_[group];
  double* effects = &state_.effects[columns.first * state_.responses];
  changes_.resize(columns.size() * state_.responses);
  for (Index at = 0; at < changes_.size(); ++at) {
    const double effect = is_active ? conditional_.effects()[at] : 0;
    changes_[at] = effect - std::exchange(effects[at], effect);
  }
  state_.is_active[group] = is_active ? 1 : 0;
  likelihood_->change(columns, changes_);
}

void GroupSampler::compute_log_bayes_factors(MarkerRange groups, Index first) {
  const std::span visits = visits_.subspan(first);
  const Covariance& covariance = likelihood_->covariance();
  const double* scores = likelihood_->scores_from(groups.first);
  squares_.assign(visits.size(), 0);
  for (Index k = 0; k < covariance.size(); ++k) {
    whitened_.assign(visits.size(), 0);
    for (Index other = 0; other <= k; ++other) {
      kernels::for_each_indexed(
          visits, [=, to = whitened_.data(), factor = covariance.inverse_root(k, other),
                   own = scores + other * likelihood_->stride()](Index at, Index group) {
            to[at] += factor * own[group - groups.first];
          });
    }
    for (Index at = 0; at < visits.size(); ++at) squares_[at] += whitened_[at] * whitened_[at];
  }
  log_bayes_factors_.resize(visits_.size());
  kernels::for_each_indexed(
      visits, [=, out = &log_bayes_factors_[first], squares = squares_.data(),
               norms = likelihood_->norms(), slab = std::pow(rule_->common_scale().value_or(0), 2),
               responses = static_cast<double>(covariance.size())](Index at, Index group) {
        const double precision = 1 + slab * norms[group - groups.first];
        out[at] =
            (squares[at] * slab / precision - responses * kernels::positive_log(precision)) / 2;
      });
}

void GroupSampler::compute_single_odds(Index first, double log_unit) {
  single_odds_.resize(visits_.size());
  kernels::for_each_indexed(
      visits_.subspan(first), [=, this, odds = &single_odds_[first], prior = odds_.shared(),
                               logs = &log_bayes_factors_[first]](Index at, Index group) {
        odds[at] = prior / rates_.rate(group) * odds_from(logs[at] - log_unit);
      });
}

void GroupSampler::move_singles(MarkerRange groups, RandomPool& random) {
  if (!relocates_) return decide_singles(groups, random);
  // A panel is cut, at places that take turns, and only relocation crosses those.
  const bool is_cut = layout_.is_panel() && groups.size() > GroupLayout::longest_window_of_singles;
  const Index length = is_cut ? GroupLayout::longest_window_of_singles : groups.size();
  const Index shift = is_cut ? sweeps_ % 2 * length / 2 : 0;
  for (const auto part : visits_ | std::views::chunk_by([=](Index one, Index next) {
                           return (one - groups.first + shift) / length ==
                                  (next - groups.first + shift) / length;
                         })) {
    single_odds_.clear();
    for (const Index group : part) single_odds_.push_back(prior_odds(group));
    collapsed_.move(groups, part, single_odds_, rule_->common_scale().value_or(0), inclusion_sums_,
                    random.rng());
  }
  if (is_cut) relocate(groups, random);
}

/// Markers that will stay out are passed over; the others are decided as any group is.
void GroupSampler::decide_singles(MarkerRange groups, RandomPool& random) {
  bool are_known = false;
  for (Index at = 0; at < visits_.size(); ++at) {
    const Index group = visits_[at];
    const double uniform = random.uniform();
    if (state_.is_active[group] == 0) {
      if (!std::exchange(are_known, true)) {
        compute_log_bayes_factors(groups, at);
        compute_single_odds(at, 0);
      }
      const double odds = single_odds_[at];
      if (uniform * (1 + odds) >= odds) {
        inclusion_sums_[group] += odds / (1 + odds);
        continue;
      }
      rule_->propose(group, state_.scales_of(group), random);
    }
    if (decide(group, uniform, random)) are_known = false;
  }
}

/// Takes each marker with effects out, in random order, and draws its place among the free visited
/// ones.
void GroupSampler::relocate(MarkerRange groups, RandomPool& random) {
  std::vector<Index> active;
  for (Index at = 0; at < visits_.size(); ++at) {
    if (state_.is_active[visits_[at]] != 0) active.push_back(at);
  }
  random.rng().shuffle(std::span(active));
  for (Index& place : active) {
    set_effects(visits_[place], false);
    compute_log_bayes_factors(groups, 0);
    for (const Index other : active) {
      if (other != place) log_bayes_factors_[other] = -HUGE_VAL;
    }
    compute_single_odds(0, std::ranges::max(log_bayes_factors_));
    for (const Index other : active) single_odds_[other] *= other == place ? 1 : 0;
    double left = random.uniform() * std::ranges::fold_left(single_odds_, 0.0, std::plus{});
    const auto found =
        std::ranges::find_if(single_odds_, [&](double odds) { return (left -= odds) < 0; });
    if (found != single_odds_.end()) place = found - single_odds_.begin();
    const Index group = visits_[place];
    rule_->propose(group, state_.scales_of(group), random);
    open(group);
    conditional_.log_bayes_factor(state_.scales_of(group), likelihood_->curvature(group, {}));
    conditional_.draw(random);
    set_effects(group, true);
  }
}

void GroupSampler::learn_rates(Index sweeps) {
  constexpr Index fewest_worth_skipping = 50;
  if (layout_.groups() <= fewest_worth_skipping) return;
  std::vector<double> inclusions(layout_.groups());
  for (Index group = 0; group < inclusions.size(); ++group) {
    inclusions[group] = std::ranges::max(
        std::span(inclusion_sums_).subspan(layout_[group].first, layout_[group].size()));
  }
  rates_.learn(inclusions, sweeps, layout_.regions());
}

void GroupSampler::save(Snapshot& snapshot) const {
  state_.save(snapshot);
  rule_->save(snapshot);
  likelihood_->save(snapshot);
  swaps_.save(snapshot);
  snapshot["inclusion_odds"] = {odds_.shared()};
  rates_.save(snapshot);
  snapshot["inclusion_sums"] = inclusion_sums_;
  snapshot["sweeps"] = {static_cast<double>(sweeps_)};
}

void GroupSampler::load(const Snapshot& snapshot) {
  state_.load(snapshot);
  rule_->load(snapshot);
  likelihood_->load(snapshot);
  swaps_.load(snapshot);
  odds_.set_shared(snapshot.at("inclusion_odds").at(0));
  rates_.load(snapshot);
  inclusion_sums_ = snapshot.at("inclusion_sums");
  sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
}

}  // namespace winnow
