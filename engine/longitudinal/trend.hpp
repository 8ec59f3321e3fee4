#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "engine/data/covariates.hpp"
#include "engine/data/visits.hpp"

namespace winnow {

struct TrendOptions {
  enum class Curve { p_spline, b_spline, polynomial } curve = Curve::p_spline;
  Index degree = 3;
  std::optional<Index> segments;
  std::vector<double> knots;  ///< of a polynomial, where its highest power may change
  Index order = 2;            ///< of the differences that are penalised
  std::optional<double> lambda;
  bool by_gcv = false;
  Index random_terms = 0;  ///< none, the intercept, or the slope too
};

/// Each has a value for each visit.
struct TrendColumns {
  std::string time_name;
  std::vector<Covariate> linear;
  std::vector<Covariate> varying;  ///< each has a curve over time
  std::vector<Covariate> smooth;   ///< each has a curve over its own values
};

/// A model without markers, fitted by REML or GCV.
struct Trend {
  struct Estimate {
    std::string name;
    double value = NAN;
    double sd = NAN;
    double df = NAN;  ///< of its t test
  };
  struct Point {
    std::string term;
    double at = 0;
    double value = 0;
    double sd = 0;
  };

  /// Throws an InputError if the visits cannot tell its terms apart.
  Trend(const Visits& visits, const TrendColumns& columns, const TrendOptions& options);

  std::vector<Estimate> estimates;
  std::vector<Point> curves;
  // By visit:
  std::vector<double> fitted;
  std::vector<double> own;  ///< with the individual's random terms
  bool is_singular = false;
};

}  // namespace winnow
