#include "engine/penalised/penalty.hpp"

#include <array>

#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

/// The derivative from the left of |effects + step * direction|.
double length_slope(std::span<const double> effects, const double* direction, double step) {
  double squares = 0;
  double along = 0;
  for (Index at = 0; at < effects.size(); ++at) {
    const double moved = effects[at] + step * direction[at];
    squares += moved * moved;
    along += moved * direction[at];
  }
  return squares > 0 ? along / std::sqrt(squares) : -length({direction, effects.size()});
}

/// The parts of the slope that take one entry at a time.
double entrywise_slope(double absolute, double ridge, std::span<const double> effects,
                       const double* direction, double step) {
  constexpr Index lanes = 16;
  std::array<double, lanes> sums{};
  const auto term = [=](Index at) {
    const double moved = effects[at] + step * direction[at];
    const double size = std::abs(direction[at]);
    return absolute * (moved * direction[at] > 0 ? size : -size) + ridge * moved * direction[at];
  };
  const Index whole = effects.size() / lanes * lanes;
  kernels::vectorised([&] {
    std::array<double, lanes> local{};
    for (Index first = 0; first < whole; first += lanes) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane) local[lane] += term(first + lane);
    }
    sums = local;
  });
  double total = 0;
  for (const double sum : sums) total += sum;
  for (Index at = whole; at < effects.size(); ++at) total += term(at);
  return total;
}

}  // namespace

double Penalty::value(std::span<const double> effects) const {
  const double size = length(effects);
  double total = (of_group(effects.size() / responses) + ridge / 2 * size) * size;
  for (Index at = 0; rows > 0 && at < effects.size(); at += responses) {
    total += rows * length(effects.subspan(at, responses));
  }
  return total;
}

double Penalty::violation(std::span<const double> effects, std::span<const double> scores) const {
  const double size = length(effects);
  const double whole = groups > 0 ? of_group(effects.size() / responses) : 0;
  double squares = 0;
  for (Index first = 0; first < effects.size(); first += responses) {
    const double own = length(effects.subspan(first, responses));
    if (own == 0) {
      const double beyond = std::max(length(scores.subspan(first, responses)) - rows, 0.0);
      squares += beyond * beyond;
      continue;
    }
    const double pull = rows / own + whole / size + ridge;
    for (Index at = first; at < first + responses; ++at) {
      squares += (scores[at] - pull * effects[at]) * (scores[at] - pull * effects[at]);
    }
  }
  return std::max(std::sqrt(squares) - (size > 0 ? 0 : whole), 0.0);
}

double Penalty::slope(std::span<const MarkerRange> ranges, std::span<const double> effects,
                      const double* direction, double step) const {
  double total = entrywise_slope(responses == 1 ? rows : 0, ridge, effects, direction, step);
  for (Index at = 0; rows > 0 && responses > 1 && at < effects.size(); at += responses) {
    total += rows * length_slope(effects.subspan(at, responses), direction + at, step);
  }
  if (groups == 0) return total;
  for (const MarkerRange range : ranges) {
    const Index first = range.first * responses;
    total += of_group(range.size()) * length_slope(effects.subspan(first, range.size() * responses),
                                                   direction + first, step);
  }
  return total;
}

}  // namespace winnow
