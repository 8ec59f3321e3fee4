#include "engine/prediction/spline.hpp"

#include <algorithm>
#include <numeric>

namespace winnow {

Spline Spline::over(const Visits& visits, Index most) {
  const Index size = std::clamp<Index>(visits.distinct_times().size(), 2, most);
  const Index degree = std::min<Index>(3, size - 1);
  return {visits.first_time, visits.last_time, size - degree, degree};
}

/// Cox and de Boor's recurrence, on the functions that are not zero.
void Spline::evaluate(double time, std::span<double> out) const {
  const double position = (time - first) / (last - first) * static_cast<double>(segments);
  const Index segment = std::min(static_cast<Index>(std::max(position, 0.0)), segments - 1);
  const double within = position - static_cast<double>(segment);
  std::ranges::fill(out, 0);
  double* values = &out[segment];
  values[0] = 1;
  for (Index order = 1; order <= degree; ++order) {
    for (Index at = order + 1; at-- > 0;) {
      const double rising =
          at == 0 ? 0 : (within + static_cast<double>(order - at)) * values[at - 1];
      values[at] = (rising + (static_cast<double>(at + 1) - within) * values[at]) /
                   static_cast<double>(order);
    }
  }
}

std::vector<double> Spline::line(double origin) const {
  std::vector<double> coefficients(size());
  for (Index at = 0; at < size(); ++at) {
    coefficients[at] = first - origin +
                       (static_cast<double>(at) - static_cast<double>(degree - 1) / 2) *
                           (last - first) / static_cast<double>(segments);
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
