#include "engine/prediction/spline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow {

Spline Spline::on(std::span<const double> times, Index segments, Index degree) {
  Spline equal{{}, degree};
  Spline by_shares = equal;
  Index fullest = 0;
  for (Index at = 0, before = 0; at <= segments; ++at) {
    const double share = static_cast<double>(at) / static_cast<double>(segments);
    equal.knots.push_back(std::lerp(times.front(), times.back(), share));
    const Index upto = std::ranges::upper_bound(times, equal.last()) - times.begin();
    fullest = std::max(fullest, upto - before);
    if (at > 0) before = upto;
    const double rank = share * static_cast<double>(times.size() - 1);
    const Index below = std::min(static_cast<Index>(rank), times.size() - 2);
    by_shares.knots.push_back(
        std::lerp(times[below], times[below + 1], rank - static_cast<double>(below)));
  }
  return fullest > degree && fullest * segments > 2 * times.size() ? by_shares : equal;
}

Spline Spline::over(const Visits& visits, Index most) {
  std::vector<double> times = visits.distinct_times();
  const Index size = std::clamp<Index>(times.size(), 2, most);
  const Index degree = std::min<Index>(3, size - 1);
  times.resize(std::max<Index>(times.size(), 2));
  times.front() = visits.first_time;  // a fold must reach the visits that it lacks
  times.back() = visits.last_time;
  return on(times, size - degree, degree);
}

double Spline::knot(Index at) const {
  if (at < degree) return first() - static_cast<double>(degree - at) * (knots[1] - first());
  if (at <= size()) return knots[at - degree];
  return last() + static_cast<double>(at - size()) * (last() - knots[knots.size() - 2]);
}

/// Cox and de Boor's recurrence, on the functions that are not zero.
void Spline::evaluate(double time, std::span<double> out) const {
  const Index segment =
      std::upper_bound(knots.begin() + 1, knots.end() - 1, time) - knots.begin() - 1;
  std::ranges::fill(out, 0);
  double* values = &out[segment];
  values[0] = 1;
  for (Index order = 1; order <= degree; ++order) {
    for (Index at = order; at-- > 0;) {
      const Index end = segment + degree + 1 + at;
      const double rising =
          values[at] * (time - knot(end - order)) / (knot(end) - knot(end - order));
      values[at + 1] += rising;
      values[at] -= rising;
    }
  }
}

/// Greville's abscissae.
std::vector<double> Spline::line(double origin) const {
  std::vector<double> coefficients(size());
  for (Index at = 0; at < size(); ++at) {
    for (Index next = 1; next <= degree; ++next)
      coefficients[at] += (knot(at + next) - origin) / static_cast<double>(degree);
  }
  return coefficients;
}

CurveShape::Point CurveShape::at(double time) const {
  std::vector<double> values(spline.size());
  spline.evaluate(time, values);
  const auto value_of = [&](const std::vector<double>& curve) {
    return std::inner_product(values.begin(), values.end(), curve.begin(), 0.0);
  };
  Point point{value_of(mean), std::vector<double>(terms.size())};
  std::ranges::transform(terms, point.terms.begin(), value_of);
  return point;
}

}  // namespace winnow
