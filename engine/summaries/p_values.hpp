#pragma once

#include <span>

#include "kernels/tile.hpp"

namespace winnow {

// Decimal logarithms of two-sided p-values, which stay exact far below the smallest double.

/// Of a t test, from t^2 / (t^2 + df): the share of the squares that the tested column explains.
double log10_p_of_share(double share, double df);
inline double log10_p_of_t(double t, double df) {
  return log10_p_of_share(t * t / (t * t + df), df);
}
double log10_p_of_z(double z);
/// Of an F test, from the share that several columns explain. Exact down to 1e-4000.
double log10_p_of_share(double share, Index columns, double df);

/// Exact down to 1e-4000.
double log10_p_of_chi_square(double statistic, Index df);

/// The median chi-square statistic over that of the null. Reorders the values.
double genomic_inflation(std::span<double> log10_p);

/// The share at which a t test has this p-value.
double share_at(double p, double df);
/// The reach of a 95% interval, in standard errors.
double t_for_95_percent(double df);

}  // namespace winnow
