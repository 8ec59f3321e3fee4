#include "engine/penalised/solver.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/indices.hpp"
#include "engine/random.hpp"

namespace winnow {
namespace {

/// A Gram row costs about as much as a third of a sweep, and saves a pass over the individuals in
/// each later one. Where the curvature changes, it does not last; and groups bring so many columns
/// that few sweeps are left by then.
Index most_in_one_window(const Regressors& regressors, const Loss& loss, const Penalty& penalty) {
  if (!loss.is_quadratic()) return 256;
  const Index individuals = regressors.design().rows().size();
  const Index most = penalty.groups > 0 ? 1024 : std::clamp<Index>(individuals / 12, 1024, 4096);
  return std::clamp<Index>(individuals / 3, 640, most);
}

Index window_size(const Regressors& regressors) { return regressors.size() > 200'000 ? 32 : 128; }

/// The size of each column's score with a random vector, which identical columns share.
std::vector<double> fingerprints_of(Regressors& regressors) {
  const Design& design = regressors.design();
  std::vector<double> values(design.rows().size());
  Rng(0, Stream::probes).fill_normal(values);
  design.covariates().project_out(values);
  std::vector<Index> columns = indices_below(regressors.size());
  std::vector<double> sizes(columns.size());
  regressors.score(design.residual_of(values), columns, Precision::sampling, sizes);
  for (double& size : sizes) size = std::abs(size);
  return sizes;
}

}  // namespace

PenalisedSolver::PenalisedSolver(Regressors& regressors, Loss& loss, const Penalty& penalty,
                                 std::span<const Index> group_of)
    : regressors_(regressors),
      loss_(loss),
      penalty_(penalty),
      individuals_(static_cast<double>(regressors.design().rows().size())),
      grouping_(penalty.groups > 0 ? group_of : std::span<const Index>{}, regressors.norms()),
      watch_(regressors, loss, grouping_, penalty.responses),
      panel_(grouping_, most_in_one_window(regressors, loss, penalty), window_size(regressors)),
      descent_(regressors, loss, panel_),
      effects_(regressors.size() * penalty.responses),
      previous_effects_(effects_.size()) {
  loss_.reset();
  loss_value_ = loss_.evaluate();
  find_largest_lambda();
}

void PenalisedSolver::find_largest_lambda() {
  watch_.look(penalty_, Precision::full);
  for (Index column = 0; column < regressors_.size(); ++column) {
    largest_score_ = std::max(largest_score_, watch_.size_of(column));
  }
  largest_score_ = std::max(largest_score_, 1e-100);
  double largest = penalty_.groups > 0 ? 1e-100 : largest_score_ / std::max(penalty_.rows, 1e-3);
  for (Index group = 0; penalty_.groups > 0 && group < grouping_.size(); ++group) {
    const auto enters = [&](double level) {
      return penalty_.times(level).excess(grouping_[group],
                                          [&](Index at) { return watch_.size_of(at); }) > 0;
    };
    if (!enters(largest)) continue;
    double above = 2 * largest_score_;
    double middle = above / 2;
    while (middle > 0 && above - largest > 1e-15 * above) {
      (enters(middle) ? largest : above) = middle;
      middle = (largest + above) / 2;
    }
    largest = above;
  }
  lambda_ = previous_lambda_ = largest_lambda_ = largest / individuals_;
}

void PenalisedSolver::track_entries() {
  entry_lambdas_.assign(regressors_.size(), 0);
  const Penalty just_below = penalty().times(1 - 1e-9);
  for (Index group = 0; group < grouping_.size(); ++group) {
    const std::span members = grouping_[group];
    if (members.empty() ||
        just_below.excess(members, [this](Index at) { return watch_.size_of(at); }) <= 0)
      continue;
    for (const Index column : members)
      entry_lambdas_[column] = watch_.size_of(column) > just_below.rows ? lambda_ : 0;
  }
}

void PenalisedSolver::note_entries() {
  for (const Index column :
       panel_.columns().first(entry_lambdas_.empty() ? 0 : panel_.columns().size())) {
    if (entry_lambdas_[column] > 0 ||
        length({&effects_[column * penalty_.responses], penalty_.responses}) == 0)
      continue;
    entry_lambdas_[column] = std::min(lambda_, largest_lambda_);
  }
}

Index PenalisedSolver::groups() const {
  Index count = 0;
  for (Index group = 0; group < grouping_.size(); ++group)
    count += grouping_[group].empty() ? 0 : 1;
  return count;
}

/// Ridge's lambda can be far above any score, and any lambda can be 0.
double PenalisedSolver::scale() const {
  return std::clamp(individuals_ * lambda_, 1e-4 * largest_score_, largest_score_);
}

void PenalisedSolver::solve(double lambda, double slack) {
  const double longest_stride = entry_lambdas_.empty() ? 0.8 : 0.95;
  // From far above, most of the columns that would enter would have to leave again.
  const bool is_sparse = penalty_.rows + penalty_.groups > 0;
  while (is_sparse && longest_stride * lambda_ > std::max(lambda, 1e-4 * largest_lambda_)) {
    predict(longest_stride * std::min(lambda_, largest_lambda_));
    converge(entry_lambdas_.empty() ? 1e-2 : 1e-3, Precision::sampling);
    note_entries();
  }
  is_sparse ? predict(lambda) : predict_ridge(lambda);
  // The objective's error goes with the square of the violations themselves, whatever lambda is,
  // and is less where a penalty on groups adds curvature.
  const double tolerance = penalty_.groups > 0 ? 2e-4 : 4e-5;
  const double first_scale = std::min(largest_lambda_ * individuals_, largest_score_);
  converge(slack * tolerance * std::min(first_scale / scale(), 30.0), Precision::sampling);
  note_entries();
}

void PenalisedSolver::polish() {
  restore(lambda_, entries());
  converge(1e-7 / std::sqrt(grouping_.largest()), Precision::full);
}

void PenalisedSolver::restore(double lambda, std::span<const Effect> entries) {
  lambda_ = previous_lambda_ = lambda;
  std::ranges::fill(effects_, 0);
  for (const auto& [entry, value] : entries) effects_[entry] = value;
  std::vector<Index> entrants;
  for (Index group = 0; group < grouping_.size(); ++group) {
    gather(grouping_[group], effects_, group_effects_);
    if (length(group_effects_) == 0 || watch_.is_held(group)) continue;
    watch_.hold(group, true);
    entrants.push_back(group);
  }
  panel_.add(entrants);
  panel_.complete(regressors_, loss_, false);
  release_idle_groups(true);
  loss_.reset();
  for (Index k = 0; k < penalty_.responses; ++k) {
    regressors_.subtract(effects(k), Precision::full, loss_.residual(k));
  }
  loss_value_ = loss_.evaluate();
}

/// Goes on along the line through the last two solutions, which the lasso's path follows exactly
/// until a column enters or leaves.
void PenalisedSolver::predict(double lambda) {
  const double stride =
      previous_lambda_ > lambda_ ? (lambda_ - lambda) / (previous_lambda_ - lambda_) : 0;
  const double reach = stride > 2 ? 0 : stride;
  previous_lambda_ = std::exchange(lambda_, lambda);
  std::vector<double> now;
  std::vector<double> next;
  gather(panel_.columns(), effects_, now);
  gather(panel_.columns(), previous_effects_, next);
  const Index responses = penalty_.responses;
  for (Index at = 0; at < now.size(); ++at) {
    previous_effects_[panel_.columns()[at / responses] * responses + at % responses] = now[at];
    next[at] = now[at] + reach * (now[at] - next[at]);
  }
  const auto stop_at_zero = [&](Index first, Index count) {
    if (std::inner_product(&now[first], &now[first] + count, &next[first], 0.0) <= 0) {
      std::fill_n(&next[first], count, 0);
    }
  };
  for (Index at = 0; penalty_.rows > 0 && at < now.size(); at += responses)
    stop_at_zero(at, responses);
  for (const MarkerRange range :
       panel_.ranges().first(penalty_.groups > 0 ? panel_.ranges().size() : 0)) {
    stop_at_zero(range.first * responses, range.size() * responses);
  }
  move_to(next);
}

void PenalisedSolver::predict_ridge(double lambda) {
  lambda_ = lambda;
  ridge_predictor_.remember(effects_, loss_.residual(0), std::exchange(has_stepped_, false));
  std::vector<double> predicted = effects_;
  ridge_predictor_.predict(regressors_.design(), loss_, penalty().ridge, predicted);
  std::vector<double> next;
  gather(panel_.columns(), predicted, next);
  move_to(next);
}

void PenalisedSolver::converge(double tolerance, Precision precision) {
  constexpr Index most_rounds = 100;
  const double limit = std::max(tolerance * scale(), watch_.noise(precision));
  double aim = limit / 3;
  check(limit, precision);
  for (Index round = 0; violation_ > limit && round < most_rounds; ++round) {
    // A sweep's changes only hint at what is left, so each round asks for more than the last.
    if (round > 0 && violation_ < 10 * limit) aim /= 2;
    step(std::max(aim, (loss_.is_quadratic() ? 0.01 : 0.03) * violation_));
    const double before = violation_;
    check(limit, precision);
    // A few individuals' weights, such as a rare allele's carriers', can matter and yet weigh
    // little.
    model_is_poor_ = model_is_poor_ || violation_ > before / 3;
  }
  has_converged_ = violation_ <= limit;
  release_idle_groups(false);
}

void PenalisedSolver::check(double tolerance, Precision precision) {
  const Penalty now = penalty();
  std::vector<Index> violators;
  violation_ = 0;
  for (const Index group : watch_.look(now, precision)) {
    const std::span members = grouping_[group];
    const auto per_member = [=](double total) {
      return members.size() == 1 ? total : total / std::sqrt(members.size());
    };
    if (watch_.is_held(group)) {
      gather(members, effects_, group_effects_);
      gather(members, watch_.scores(), group_scores_);
      violation_ = std::max(violation_, per_member(now.violation(group_effects_, group_scores_)));
      continue;
    }
    const double excess = now.excess(members, [&](Index at) { return watch_.size_of(at); });
    violation_ = std::max(violation_, per_member(excess));
    if (excess > 0) violators.push_back(group);
  }
  if (violation_ > tolerance) admit(violators);
}

/// Under the lasso, one of several identical columns serves for all, so that those with effects
/// are independent.
void PenalisedSolver::admit(std::span<const Index> violators) {
  const bool skips_twins = penalty_.groups == 0 && penalty_.ridge == 0 && !violators.empty();
  if (skips_twins && fingerprints_.empty()) fingerprints_ = fingerprints_of(regressors_);
  std::vector<double> held;
  if (skips_twins)
    std::ranges::transform(panel_.columns(), std::back_inserter(held),
                           [this](Index column) { return fingerprints_[column]; });
  std::vector<Index> entrants;
  for (const Index violator : violators) {
    if (skips_twins && has_twin(violator, held, entrants)) continue;
    if (skips_twins) held.push_back(fingerprints_[violator]);
    watch_.hold(violator, true);
    entrants.push_back(violator);
  }
  panel_.add(entrants);
}

/// Its score must be equal too, so that a chance likeness cannot keep a column out.
bool PenalisedSolver::has_twin(Index column, std::span<const double> held,
                               std::span<const Index> entrants) const {
  const auto is_equal = [](double first, double second) {
    return std::abs(first - second) <= 1e-10 * first;
  };
  const Index earlier = panel_.columns().size();
  for (Index at = 0; at < held.size(); ++at) {
    if (is_equal(fingerprints_[column], held[at]) &&
        is_equal(watch_.size_of(column),
                 watch_.size_of(at < earlier ? panel_.columns()[at] : entrants[at - earlier]))) {
      return true;
    }
  }
  return false;
}

void PenalisedSolver::step(double tolerance) {
  has_stepped_ = true;
  panel_.complete(regressors_, loss_,
                  loss_.renew_curvature(std::exchange(model_is_poor_, false) ? 0 : 0.1));
  std::vector<double> scores;
  std::vector<double> start;
  gather(panel_.columns(), watch_.scores(), scores);
  gather(panel_.columns(), effects_, start);
  std::vector<double> end = start;
  descent_.minimise(penalty(), scores, tolerance, end);
  if (loss_.is_quadratic()) return move_to(end);

  const double highest = objective() * (1 + 1e-10);
  move_to(end);
  model_is_poor_ = objective() > highest;
  for (Index halving = 0; objective() > highest && halving < 20; ++halving) {
    for (Index at = 0; at < end.size(); ++at) end[at] = std::midpoint(start[at], end[at]);
    move_to(end);
  }
}

void PenalisedSolver::move_to(std::span<const double> effects) {
  const Index responses = penalty_.responses;
  const std::span columns = panel_.columns();
  std::vector<Effect> changes;
  for (Index k = 0; k < responses; ++k) {
    changes.clear();
    for (const Index at : panel_.order()) {
      const double value = effects[at * responses + k];
      const double change = value - std::exchange(effects_[columns[at] * responses + k], value);
      if (change != 0) changes.push_back({columns[at], change});
    }
    regressors_.subtract(changes, Precision::sampling, loss_.residual(k));
  }
  loss_value_ = loss_.evaluate();
}

/// Shrinking the Gram matrices costs a few sweeps, so it waits until enough groups are idle.
void PenalisedSolver::release_idle_groups(bool at_once) {
  std::vector<Index> idle;
  for (const Index group : panel_.groups()) {
    gather(grouping_[group], effects_, group_effects_);
    if (length(group_effects_) == 0) idle.push_back(group);
  }
  if (idle.empty() || (!at_once && 8 * idle.size() < panel_.groups().size())) return;
  for (const Index group : idle) {
    watch_.hold(group, false);
    for (const Index column : grouping_[group]) {
      std::fill_n(&previous_effects_[column * penalty_.responses], penalty_.responses, 0);
    }
  }
  panel_.drop([this](Index group) { return !watch_.is_held(group); });
}

void PenalisedSolver::gather(std::span<const Index> columns, std::span<const double> rows,
                             std::vector<double>& out) const {
  const Index responses = penalty_.responses;
  out.resize(columns.size() * responses);
  for (Index k = 0; k < responses; ++k) {
    for (Index at = 0; at < columns.size(); ++at)
      out[at * responses + k] = rows[columns[at] * responses + k];
  }
}

std::vector<Effect> PenalisedSolver::effects(Index response) const {
  std::vector<Effect> listed;
  for (const Index at : panel_.order()) {
    const Index column = panel_.columns()[at];
    const double value = effects_[column * penalty_.responses + response];
    if (value != 0) listed.push_back({column, value});
  }
  return listed;
}

double PenalisedSolver::objective() {
  double total = loss_value_;
  for_each_active(
      [&, now = penalty()](std::span<const Index> /*columns*/, std::span<const double> effects) {
        total += now.value(effects);
      });
  return total / individuals_;
}

}  // namespace winnow
