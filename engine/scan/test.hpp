#pragma once

#include <cmath>
#include <span>

#include "kernels/tile.hpp"

namespace winnow {

/// One test of a marker or a pair, per unit of its value and in the trait's units.
struct Test {
  double effect = NAN;
  double standard_error = NAN;
  double lod = NAN;
  double log10_p = NAN;
  double individuals = NAN;
  double is_firth = 0;
  /// The LOD that permutations reproduce: by least squares, after any whitening.
  double linear_lod = NAN;

  /// From x'y, x'x and y'y, with all other columns projected out.
  static Test by_least_squares(double score, double norm, double squares, Index individuals,
                               Index df);

  Test in_units(double unit) const {
    return {effect * unit, standard_error * unit, lod, log10_p, individuals, is_firth, linear_lod};
  }
};

/// Of a column that explains this share of the squares.
double lod_of_share(double share, Index individuals);

/// Tests lie in a Snapshot as their numbers, one after another.
inline constexpr Index test_width = sizeof(Test) / sizeof(double);
std::span<Test> as_tests(std::span<double> numbers);

}  // namespace winnow
