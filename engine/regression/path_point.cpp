#include "engine/regression/path_point.hpp"

namespace winnow {

void PathPoint::flatten(std::vector<double>& numbers) const {
  numbers.insert(numbers.end(),
                 {size.observations, size.deviance, size.df, size.selected, size.contenders,
                  size.is_wide ? 1.0 : 0.0, size.is_likelihood ? 1.0 : 0.0, lambda, objective,
                  with_effects, added, removed});
}

std::vector<PathPoint> PathPoint::unflatten(std::span<const double> numbers) {
  std::vector<PathPoint> points;
  Index at = 0;
  const auto next = [&] { return numbers[at++]; };
  while (at < numbers.size()) {
    points.push_back({{next(), next(), next(), next(), next(), next() != 0, next() != 0},
                      next(),
                      next(),
                      next(),
                      next(),
                      next()});
  }
  return points;
}

}  // namespace winnow
