#include "engine/penalised/descent.hpp"

#include <algorithm>

#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

void Descent::minimise(const Penalty& penalty, std::span<const double> scores, double tolerance,
                       std::span<double> effects) {
  constexpr Index most_sweeps = 500;
  penalty_ = penalty;
  opening_scores_ = scores;
  opening_effects_.assign_range(effects);
  effects_ = effects;
  if (is_one_window()) {
    corrections_.assign(round_up(panel_.columns().size(), PanelWindow::lanes) * penalty.responses,
                        0);
  } else {
    shifts_.assign(penalty.responses, regressors_.design().zero_residual());
  }
  anderson_.restart(effects.size());
  save(after_);
  for (Index count = 0; count < most_sweeps && sweep() > tolerance; ++count) {
    before_.swap(after_);
    save(after_);
    if (const std::span direction = anderson_.advise(before_, after_); !direction.empty()) {
      extrapolate(direction);
    }
  }
}

double Descent::sweep() {
  if (!is_one_window()) return sweep_windows();
  return window_descent_.run({panel_.windows().data(), penalty_, effects_.data(),
                              opening_scores_.data(), corrections_.data(),
                              corrections_.size() / penalty_.responses, true});
}

double Descent::sweep_windows() {
  double largest = 0;
  const MarkerRange* group = panel_.ranges().data();
  Penalty local = penalty_;
  Index first = 0;
  for (const PanelWindow& window : panel_.windows()) {
    while (group->last <= first) ++group;
    if (!panel_.is_split(group->size())) {
      local = penalty_;
    } else if (group->first == first) {
      largest = std::max(largest, rescale_split_group(*group));
      const Index responses = penalty_.responses;
      const double size = length(effects_.subspan(first * responses, group->size() * responses));
      local = {penalty_.rows, 0, penalty_.of_group(group->size()) / size, responses};
    }
    if (std::isfinite(local.ridge)) largest = std::max(largest, step_window(window, first, local));
    first += window.size();
  }
  return largest;
}

/// `positions` are those of the columns, counted from `first`; empty if they are in order.
void Descent::score(std::span<const Index> columns, std::span<const Index> positions, Index first) {
  const Index responses = penalty_.responses;
  const std::span opening = opening_scores_.subspan(first * responses, columns.size() * responses);
  scores_.assign_range(opening);
  products_.resize(columns.size());
  for (Index k = 0; k < responses; ++k) {
    if (shifts_[k].unprojected.largest == 0) continue;
    regressors_.score(loss_.curved(shifts_[k], k), columns, Precision::sampling, products_);
    for (Index at = 0; at < columns.size(); ++at) {
      scores_[(positions.empty() ? at : positions[at]) * responses + k] += products_[at];
    }
  }
}

double Descent::step_window(const PanelWindow& window, Index first, const Penalty& penalty) {
  const Index responses = penalty_.responses;
  const Index stride = round_up(window.size(), PanelWindow::lanes);
  double* effects = &effects_[first * responses];
  score(window.sorted(), window.positions(), first);
  previous_.assign(effects, effects + window.size() * responses);
  corrections_.assign(stride * responses, 0);
  const double largest = window_descent_.run(
      {&window, penalty, effects, scores_.data(), corrections_.data(), stride, false});
  for (Index k = 0; k < responses; ++k) {
    changes_.clear();
    for (const Index position : window.positions()) {
      const Index at = position * responses + k;
      if (effects[at] == previous_[at]) continue;
      changes_.push_back({window.columns()[position], effects[at] - previous_[at]});
    }
    regressors_.subtract(changes_, Precision::sampling, shifts_[k]);
  }
  return largest;
}

/// What WindowDescent does for a group's length, with no Gram matrix.
double Descent::rescale_split_group(MarkerRange range) {
  const Index responses = penalty_.responses;
  const std::span columns = panel_.columns().subspan(range.first, range.size());
  const std::span effects = effects_.subspan(range.first * responses, range.size() * responses);
  const double present = length(effects) > 0 ? 1 : 0;
  score(columns, {}, range.first);
  previous_.assign_range(effects);
  if (present == 0 && !seed_group(penalty_, scores_, previous_)) return 0;

  const Design& design = regressors_.design();
  directions_.assign(responses, design.zero_residual());
  double curvature = 0;
  for (Index k = 0; k < responses; ++k) {
    changes_.resize(columns.size());
    for (Index at = 0; at < columns.size(); ++at)
      changes_[at] = {columns[at], previous_[at * responses + k]};
    regressors_.subtract(changes_, Precision::sampling, directions_[k]);
    curvature += design.dot(directions_[k], loss_.curved(directions_[k], k));
  }
  const double factor =
      best_factor(penalty_, previous_,
                  kernels::dot(previous_, scores_.data()) + present * curvature, curvature);
  for (Index at = 0; at < effects.size(); ++at) effects[at] = factor * previous_[at];
  for (Index k = 0; k < responses; ++k) shifts_[k].add(factor - present, directions_[k]);
  return std::abs(factor - present) * curvature / (length(previous_) * std::sqrt(range.size()));
}

void Descent::save(std::vector<double>& state) const {
  const Index count = effects_.size();
  state.resize(is_one_window() ? 2 * count : count);
  kernels::for_each(
      count, [to = state.data(), now = effects_.data(),
              opening = opening_effects_.data()](Index at) { to[at] = now[at] - opening[at]; });
  const Index responses = penalty_.responses;
  for (Index k = 0; k < responses; ++k) {
    if (is_one_window()) {
      const float* from = &corrections_[k * corrections_.size() / responses];
      for (Index at = count + k; at < 2 * count; at += responses) state[at] = *from++;
    } else {
      const auto& [vector, coordinates] = shifts_[k];
      state.append_range(vector.values);
      state.append_range(coordinates);
    }
  }
}

void Descent::load(std::span<const double> state) {
  const Index count = effects_.size();
  kernels::for_each(count, [=, to = effects_.data(), opening = opening_effects_.data()](Index at) {
    to[at] = opening[at] + state[at];
  });
  if (!is_one_window()) return read_shifts(state, shifts_);
  const Index responses = penalty_.responses;
  for (Index k = 0; k < responses; ++k) {
    float* to = &corrections_[k * corrections_.size() / responses];
    for (Index at = count + k; at < 2 * count; at += responses)
      *to++ = static_cast<float>(state[at]);
  }
}

void Descent::read_shifts(std::span<const double> state, std::vector<Residual>& shifts) const {
  const double* from = &state[effects_.size()];
  for (auto& [vector, coordinates] : shifts) {
    for (const std::span<double> part :
         {std::span<double>(vector.values), std::span(coordinates)}) {
      std::copy_n(from, part.size(), part.begin());
      from += part.size();
    }
    vector.largest = kernels::largest_magnitude(vector.values);
  }
}

/// The search uses slopes: near the optimum, values differ by less than their rounding.
void Descent::extrapolate(std::span<const double> direction) {
  constexpr Index halvings = 4;
  const Index count = effects_.size();
  double opening_slope = -kernels::dot(opening_scores_, direction.data());
  double curvature = 0;
  if (is_one_window()) {
    opening_slope += kernels::dot(direction.first(count), &after_[count]);
    curvature = kernels::dot(direction.first(count), &direction[count]);
  } else {
    directions_ = shifts_;
    read_shifts(direction, directions_);
    for (Index k = 0; k < penalty_.responses; ++k) {
      const Residual& curved = loss_.curved(directions_[k], k);
      opening_slope += regressors_.design().dot(shifts_[k], curved);
      curvature += regressors_.design().dot(directions_[k], curved);
    }
  }
  const auto falls_until = [&](double step) {
    return opening_slope + step * curvature +
               penalty_.slope(panel_.ranges(), effects_, direction.data(), step) <=
           0;
  };
  double step = 1;
  if (!falls_until(step)) {
    step = 0;
    for (Index halving = 1; halving <= halvings; ++halving) {
      const double longer = step + 1.0 / static_cast<double>(Index{1} << halving);
      if (falls_until(longer)) step = longer;
    }
  }
  if (step == 0) return;
  kernels::add_scaled(step, direction.data(), after_);
  load(after_);
}

}  // namespace winnow
