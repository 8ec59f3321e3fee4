#include "engine/penalised/window_descent.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

constexpr Index lanes = PanelWindow::lanes;

/// For consecutive rows from `first` on, whose own scores are no longer needed.
void correct_together(const WindowDescent::Task& task, Index first, Index response,
                      std::span<const float> changes) {
  const float* rows = task.window->row(first, response);
  const Index stride = task.window->stride();
  float* corrections = task.corrections + response * task.stride;
  const auto add = [&]<Index count>(Index at) {
    std::array<std::array<float, lanes>, count> sums{};
    for (Index row = 0; row < changes.size(); ++row) {
      const float change = changes[row];
#pragma GCC unroll 4
      for (Index part = 0; part < count; ++part) {
#pragma omp simd
        for (Index lane = 0; lane < lanes; ++lane)
          sums[part][lane] += change * rows[row * stride + at + part * lanes + lane];
      }
    }
#pragma GCC unroll 4
    for (Index part = 0; part < count; ++part) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane)
        corrections[at + part * lanes + lane] += sums[part][lane];
    }
  };
  const Index last = round_up(task.window->size(), lanes);
  Index at = task.corrects_earlier ? 0 : (first + changes.size()) / lanes * lanes;
  for (; at + 4 * lanes <= last; at += 4 * lanes) add.operator()<4>(at);
  for (; at < last; at += lanes) add.operator()<1>(at);
}

void correct(const WindowDescent::Task& task, Index position, Index response, double change) {
  const float* row = task.window->row(position, response);
  float* corrections = task.corrections + response * task.stride;
  const auto factor = static_cast<float>(change);
  const Index last = task.window->size();
#pragma GCC unroll 4
  for (Index at = task.corrects_earlier ? 0 : position / lanes * lanes; at < last; at += lanes) {
#pragma omp simd
    for (Index lane = 0; lane < lanes; ++lane) corrections[at + lane] += factor * row[at + lane];
  }
}

double score_at(const WindowDescent::Task& task, Index position, Index response) {
  return task.scores[position * task.penalty.responses + response] -
         task.corrections[response * task.stride + position];
}

/// What turns a row's fit of this length into its best effects.
double shrinkage(double size, double threshold, double curvature) {
  return size > threshold ? (size - threshold) / (size * curvature) : 0;
}

/// The rows of one response, which need no square root and no memory of their own.
double step_scalars(const WindowDescent::Task task) {
  double largest = 0;
  for (Index at = 0, count = task.window->size(); at < count; ++at) {
    const double norm = task.window->row(at, 0)[at];
    const double curvature = norm + task.penalty.ridge;
    const double fit = (task.scores[at] + norm * task.effects[at]) - task.corrections[at];
    const double beyond = std::abs(fit) - task.penalty.rows;
    const double effect = beyond > 0 ? std::copysign(beyond, fit) * (1 / curvature) : 0;
    const double change = effect - task.effects[at];
    if (change == 0) continue;
    task.effects[at] = effect;
    correct(task, at, 0, change);
    largest = std::max(largest, std::abs(change) * curvature);
  }
  return largest;
}

}  // namespace

bool seed_group(const Penalty& penalty, std::span<const double> scores, std::span<double> effects) {
  for (Index first = 0; first < scores.size(); first += penalty.responses) {
    const double factor =
        shrinkage(length(scores.subspan(first, penalty.responses)), penalty.rows, 1);
    for (Index at = first; at < first + penalty.responses; ++at) effects[at] = factor * scores[at];
  }
  return length(effects) > penalty.of_group(scores.size() / penalty.responses);
}

double WindowDescent::run(const Task& task) {
  double largest = 0;
  kernels::vectorised([&] {
    if (task.penalty.groups == 0 && task.penalty.responses == 1) {
      largest = step_scalars(task);
    } else if (task.penalty.groups == 0) {
      for (Index at = 0; at < task.window->size(); ++at)
        largest = std::max(largest, step_row(task, at));
    } else {
      MarkerRange range;
      for (const PanelWindow::Piece& piece : task.window->pieces()) {
        range = {range.last, range.last + piece.size};
        largest = std::max(largest, step_group(task, range));
      }
    }
  });
  return largest;
}

double WindowDescent::step_row(const Task& task, Index position) {
  const Index responses = task.penalty.responses;
  const double norm = task.window->norm(position);
  double* effects = task.effects + position * responses;
  fits_.resize(responses);
  for (Index k = 0; k < responses; ++k) fits_[k] = score_at(task, position, k) + norm * effects[k];
  const double factor = shrinkage(length(fits_), task.penalty.rows, norm + task.penalty.ridge);
  double largest = 0;
  for (Index k = 0; k < responses; ++k) {
    const double change = factor * fits_[k] - effects[k];
    if (change == 0) continue;
    effects[k] = factor * fits_[k];
    correct(task, position, k, change);
    largest = std::max(largest, std::abs(change));
  }
  return largest * (norm + task.penalty.ridge);
}

/// Near its present length, a group's penalty is at most a ridge penalty, under which its rows
/// take one step each. Then the length itself is made exact, which is what can reach zero.
double WindowDescent::step_group(const Task& task, MarkerRange range) {
  const Index responses = task.penalty.responses;
  const std::span effects(task.effects + range.first * responses, range.size() * responses);
  const double size = length(effects);
  fits_.resize(effects.size());
  for (Index member = 0; member < range.size(); ++member) {
    for (Index k = 0; k < responses; ++k) {
      fits_[member * responses + k] = score_at(task, range.first + member, k);
    }
  }
  trial_.assign_range(effects);
  if (size == 0 && !seed_group(task.penalty, fits_, trial_)) return 0;

  explained_.assign(effects.size(), 0);
  for (Index member = 0; member < range.size(); ++member) {
    add_to_explained(task, range, member, &trial_[member * responses]);
  }
  if (size > 0) {
    for (Index at = 0; at < effects.size(); ++at) fits_[at] += explained_[at];
    improve_rows(task, range, task.penalty.of_group(range.size()) / size);
  }
  const double factor = best_factor(
      task.penalty, trial_, std::inner_product(trial_.begin(), trial_.end(), fits_.begin(), 0.0),
      std::inner_product(trial_.begin(), trial_.end(), explained_.begin(), 0.0));

  double squares = 0;
  for (Index k = 0; k < responses; ++k) {
    steps_.resize(range.size());
    for (Index member = 0; member < range.size(); ++member) {
      const Index at = member * responses + k;
      const double change = factor * trial_[at] - effects[at];
      const double moved = change * task.window->norm(range.first + member);
      effects[at] = factor * trial_[at];
      steps_[member] = static_cast<float>(change);
      squares += moved * moved;
    }
    correct_together(task, range.first, k, steps_);
  }
  return std::sqrt(squares / static_cast<double>(range.size()));
}

void WindowDescent::add_to_explained(const Task& task, MarkerRange range, Index member,
                                     const double* changes) {
  const Index responses = task.penalty.responses;
  double* explained = explained_.data();
  if (responses == 1) {
    const float* row = task.window->row(range.first + member, 0) + range.first;
    const double change = changes[0];
    for (Index other = 0; other < range.size(); ++other) explained[other] += change * row[other];
    return;
  }
  for (Index k = 0; k < responses; ++k) {
    const float* row = task.window->row(range.first + member, k) + range.first;
    for (Index other = 0; other < range.size(); ++other)
      explained[other * responses + k] += changes[k] * row[other];
  }
}

void WindowDescent::improve_rows(const Task& task, MarkerRange range, double ridge) {
  const Index responses = task.penalty.responses;
  changes_.resize(responses);
  for (Index member = 0; member < range.size(); ++member) {
    const double norm = task.window->norm(range.first + member);
    const Index first = member * responses;
    for (Index k = 0; k < responses; ++k) {
      changes_[k] = (fits_[first + k] + norm * trial_[first + k]) - explained_[first + k];
    }
    const double factor = task.penalty.rows == 0
                              ? 1 / (norm + ridge)
                              : shrinkage(length(changes_), task.penalty.rows, norm + ridge);
    for (Index k = 0; k < responses; ++k) {
      const double effect = factor * changes_[k];
      changes_[k] = effect - std::exchange(trial_[first + k], effect);
    }
    add_to_explained(task, range, member, changes_.data());
  }
}

}  // namespace winnow
