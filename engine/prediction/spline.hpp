#pragma once

#include <span>
#include <vector>

#include "engine/data/visits.hpp"

namespace winnow {

/// B-splines over a range of times.
struct Spline {
  std::vector<double> knots;  ///< the ends of its segments, ascending
  Index degree = 3;

  /// The segments are equal, unless one would hold far more than its share of these distinct times;
  /// then they hold equal shares.
  static Spline on(std::span<const double> times, Index segments, Index degree);
  /// With as many functions as there are distinct times, but at most so many.
  static Spline over(const Visits& visits, Index most);

  double first() const { return knots.front(); }
  double last() const { return knots.back(); }
  Index size() const { return knots.size() - 1 + degree; }
  /// Every function's value, at a time within the range.
  void evaluate(double time, std::span<double> out) const;
  /// The coefficients of time - origin.
  std::vector<double> line(double origin) const;
  /// Counted from `degree` before the first; the outer segments repeat beyond the range.
  double knot(Index at) const;
};

/// Curves over time, as their coefficients on a Spline. An individual's is the mean curve, plus
/// each term's times its own value for that term.
struct CurveShape {
  Spline spline;
  std::vector<double> mean;
  std::vector<std::vector<double>> terms;

  struct Point {
    double mean = 0;
    std::vector<double> terms;
  };
  Point at(double time) const;
};

}  // namespace winnow
