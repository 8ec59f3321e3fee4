#include "engine/groups/group_sampler.hpp"

#include <ranges>

#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

double odds_from(double log_bayes_factor) {
  return kernels::bounded_exp(std::clamp(log_bayes_factor, -300.0, 300.0));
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
      rates_(layout.groups(), 1),
      inclusion_sums_(layout.columns()) {}

void GroupSampler::sweep(DesignAlgebra& algebra, RandomPool& random) {
  likelihood_->begin_sweep(algebra, random);
  for (Index window = 0; window < layout_.windows().size(); ++window) {
    choose_visits(window, random);
    if (visits_.empty()) continue;
    likelihood_->open(window, is_wanted_);
    if (rule_->common_scale()) {
      move_singles(layout_.windows()[window], random);
    } else {
      for (Index at = 0; at < visits_.size(); ++at) {
        if (const Index later = at + 5; layout_.windows().size() > 4 && later < visits_.size())
          layout_.prefetch(visits_[later], state_.scales_of(visits_[later]));
        decide(visits_[at], random.uniform(), random);
      }
    }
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

void GroupSampler::choose_visits(Index window, RandomPool& random) {
  const MarkerRange groups = layout_.windows()[window];
  const MarkerRange columns = layout_.columns_of(window);
  const bool are_singles = rule_->common_scale().has_value();
  visits_.clear();
  is_wanted_.assign(columns.size(), 0);
  for (Index group = groups.first; group < groups.last; ++group) {
    const bool is_active = state_.is_active[group] != 0;
    if (rates_[group] < 1 && !is_active && random.uniform() >= rates_[group]) continue;
    visits_.push_back(group);
    if (are_singles) {
      is_wanted_[group - columns.first] = 1;
      continue;
    }
    if (!is_active) rule_->propose(group, state_.scales_of(group), random);
    for (Index column = layout_[group].first; column < layout_[group].last; ++column) {
      is_wanted_[column - columns.first] = is_active || state_.scales[column] > 0 ? 1 : 0;
    }
  }
}

void GroupSampler::open(Index group) {
  conditional_.open(layout_[group].size(), likelihood_->scores_from(layout_[group].first),
                    likelihood_->stride());
}

void GroupSampler::decide(Index group, double uniform, RandomPool& random) {
  const bool was_active = state_.is_active[group] != 0;
  const std::span scales = state_.scales_of(group);
  open(group);
  Curvature curvature;
  if (was_active) {
    curvature = likelihood_->curvature(group, {});
    conditional_.take_out(state_.row(layout_[group].first).data(), curvature);
    rule_->revise(group, scales, conditional_, random);
  }

  double odds = odds_.of(group) / rates_[group];
  if (const std::optional<Curvature> rough = likelihood_->rough_curvature(group)) {
    const double chance =
        chance_of_a_closer_look(odds * odds_from(conditional_.log_bayes_factor(scales, *rough)));
    if (!was_active && uniform >= chance) return;
    odds /= chance;
    uniform = random.uniform();
  }
  if (!was_active) curvature = likelihood_->curvature(group, scales);
  odds *= odds_from(conditional_.log_bayes_factor(scales, curvature));

  const double probability = odds / (1 + odds);
  double* sums = &inclusion_sums_[layout_[group].first];
  for (Index member = 0; member < scales.size(); ++member)
    sums[member] += scales[member] > 0 ? probability : 0;
  if (was_active && uniform < probability && relocates_ && rule_->common_scale())
    return;  // relocate() redraws it
  if (uniform < probability) conditional_.draw(random);
  if (was_active || uniform < probability) set_effects(group, uniform < probability);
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

void GroupSampler::compute_single_odds(MarkerRange groups, Index first) {
  const Covariance& covariance = likelihood_->covariance();
  const std::optional<Curvature> rough = likelihood_->rough_curvature(first);
  const double* scores = likelihood_->scores_from(first);
  const Index count = groups.last - first;
  single_odds_.resize(groups.size());
  whitened_.resize(groups.size());
  double* odds = &single_odds_[first - groups.first];
  double* whitened = whitened_.data();
  std::fill_n(odds, count, 0);
  for (Index k = 0; k < covariance.size(); ++k) {
    std::fill_n(whitened, count, 0);
    for (Index other = 0; other <= k; ++other) {
      kernels::for_each(count, [=, factor = rough ? 1 : covariance.inverse_root(k, other),
                                own = scores + other * likelihood_->stride()](Index at) {
        whitened[at] += factor * own[at];
      });
    }
    kernels::for_each(count, [=](Index at) { odds[at] += whitened[at] * whitened[at]; });
  }
  const double slab =
      std::pow(rule_->common_scale().value_or(0), 2) * (rough ? covariance.at(0, 0) : 1);
  kernels::for_each(count, [=, norms = layout_.gram(first), weight = rough ? rough->factors[0] : 1,
                            rates = &rates_[first], is_wanted = &is_wanted_[first - groups.first],
                            prior = odds_.shared(),
                            responses = static_cast<double>(covariance.size())](Index at) {
    const double precision = 1 + slab * weight * norms[at];
    const double exponent =
        (odds[at] * slab / precision - responses * kernels::positive_log(precision)) / 2;
    odds[at] =
        is_wanted[at] * prior / rates[at] * kernels::bounded_exp(exponent < 300 ? exponent : 300);
  });
}

void GroupSampler::move_singles(MarkerRange groups, RandomPool& random) {
  if (!relocates_) return decide_singles(groups, random);
  if (likelihood_->rough_curvature(groups.first)) {
    decide_singles(groups, random);
    return relocate(groups, random);
  }
  // A panel is cut, at places that take turns, and only relocation crosses those.
  const bool is_cut = groups.size() > GroupLayout::longest_window_of_singles;
  const Index length = GroupLayout::longest_window_of_singles;
  const Index shift = is_cut ? sweeps_ % 2 * length / 2 : 0;
  for (const auto part : visits_ | std::views::chunk_by([=](Index one, Index next) {
                           return (one - groups.first + shift) / length ==
                                  (next - groups.first + shift) / length;
                         })) {
    single_odds_.clear();
    for (const Index group : part) single_odds_.push_back(odds_.shared() / rates_[group]);
    collapsed_.move(groups, part, single_odds_, rule_->common_scale().value_or(0), inclusion_sums_,
                    random.rng());
  }
  if (is_cut) relocate(groups, random);
}

/// Markers that will stay out are passed over; the others are decided as any group is.
void GroupSampler::decide_singles(MarkerRange groups, RandomPool& random) {
  const bool is_rough = likelihood_->rough_curvature(groups.first).has_value();
  bool are_known = false;
  for (const Index group : visits_) {
    const double uniform = random.uniform();
    if (state_.is_active[group] == 0) {
      if (!std::exchange(are_known, true)) compute_single_odds(groups, group);
      const double odds = single_odds_[group - groups.first];
      if (is_rough ? uniform >= chance_of_a_closer_look(odds) : uniform * (1 + odds) >= odds) {
        if (!is_rough) inclusion_sums_[group] += odds / (1 + odds);
        continue;
      }
      rule_->propose(group, state_.scales_of(group), random);
    }
    decide(group, uniform, random);
    are_known = false;
  }
}

double GroupSampler::exact_log_bayes_factor(Index group) {
  open(group);
  return conditional_.log_bayes_factor(state_.scales_of(group), likelihood_->curvature(group, {}));
}

/// Takes each marker with effects out, in random order, and draws its place among the free visited
/// ones. Rough odds make a proposal for Metropolis and Hastings' rule.
void GroupSampler::relocate(MarkerRange groups, RandomPool& random) {
  std::vector<Index> active;
  std::ranges::copy_if(visits_, std::back_inserter(active),
                       [this](Index group) { return state_.is_active[group] != 0; });
  random.rng().shuffle(std::span(active));
  for (Index place : active) {
    set_effects(place, false);
    compute_single_odds(groups, groups.first);
    const auto odds_of = [&](Index group) {
      return state_.is_active[group] != 0 ? 0 : single_odds_[group - groups.first];
    };
    double left = 0;
    for (const Index group : visits_) left += odds_of(group);
    left *= random.uniform();
    const auto found =
        std::ranges::find_if(visits_, [&](Index group) { return (left -= odds_of(group)) < 0; });
    const Index proposal = found == visits_.end() ? place : *found;
    rule_->propose(proposal, state_.scales_of(proposal), random);

    const auto excess = [&](Index group) {
      return exact_log_bayes_factor(group) - std::log(odds_of(group) * rates_[group]);
    };
    const bool is_exact = !likelihood_->rough_curvature(place);
    if (is_exact || proposal == place || excess(proposal) - excess(place) > -random.exponential())
      place = proposal;
    exact_log_bayes_factor(place);
    conditional_.draw(random);
    set_effects(place, true);
  }
}

void GroupSampler::restart_sums(Index sweeps) {
  for (Index window = 0; sweeps > 0 && window < layout_.windows().size(); ++window) {
    const MarkerRange columns = layout_.columns_of(window);
    for (Index group = layout_.windows()[window].first; group < layout_.windows()[window].last;
         ++group) {
      const MarkerRange own = layout_[group];
      // A neighbour's QTL may move here.
      const Index first = own.first - std::min<Index>(own.first - columns.first, 10);
      const double nearby =
          kernels::sum({&inclusion_sums_[first], std::min(own.last + 10, columns.last) - first});
      const double largest =
          *std::max_element(&inclusion_sums_[own.first], &inclusion_sums_[own.first] + own.size());
      rates_[group] = static_cast<float>(
          std::min(1.0, 0.04 + (10 * largest + (own.size() == 1 ? nearby / 2 : 0)) /
                                   static_cast<double>(sweeps)));
    }
  }
  std::ranges::fill(inclusion_sums_, 0);
}

void GroupSampler::save(Snapshot& snapshot) const {
  state_.save(snapshot);
  rule_->save(snapshot);
  likelihood_->save(snapshot);
  swaps_.save(snapshot);
  snapshot["inclusion_odds"] = {odds_.shared()};
  snapshot["rates"].assign_range(rates_);
  snapshot["inclusion_sums"] = inclusion_sums_;
  snapshot["sweeps"] = {static_cast<double>(sweeps_)};
}

void GroupSampler::load(const Snapshot& snapshot) {
  state_.load(snapshot);
  rule_->load(snapshot);
  likelihood_->load(snapshot);
  swaps_.load(snapshot);
  odds_.set_shared(snapshot.at("inclusion_odds").at(0));
  std::ranges::copy(snapshot.at("rates"), rates_.begin());
  inclusion_sums_ = snapshot.at("inclusion_sums");
  sweeps_ = static_cast<Index>(snapshot.at("sweeps").at(0));
}

}  // namespace winnow
