#pragma once

#include <span>
#include <vector>

#include "engine/data/visits.hpp"

namespace winnow {

/// B-splines on equal segments of a range of times.
struct Spline {
  double first = 0;
  double last = 1;
  Index segments = 1;
  Index degree = 3;

  /// With as many functions as there are distinct times, but at most so many.
  static Spline over(const Visits& visits, Index most);

  Index size() const { return segments + degree; }
  /// Every function's value, at a time within the range.
  void evaluate(double time, std::span<double> out) const;
  /// The coefficients of time - origin.
  std::vector<double> line(double origin) const;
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
