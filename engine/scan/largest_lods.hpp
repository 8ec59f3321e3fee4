#pragma once

#include <functional>

#include "engine/data/rough_products.hpp"

namespace winnow {

/// The largest LOD of a linear scan, for many traits at once. Rough products rule out nearly all
/// markers, and the others are scored in full precision, so the answer is that of a whole scan.
class LargestLods {
 public:
  LargestLods(const Design& design, Index threads);

  /// How many to pass at once.
  static Index best_count(Index individuals);

  /// `rooted` is what each trait multiplies a marker with, or empty if its replicate has failed.
  /// The traits' `squares` and the markers' `norms` are in the metric of the test. Collective over
  /// the team; calls `pulse` now and then.
  std::vector<double> of(std::span<const std::vector<double>> rooted,
                         std::span<const double> squares, std::span<const double> norms,
                         const std::function<void()>& pulse);

 private:
  struct Share {
    std::unique_ptr<RoughProducts> rough;
    std::unique_ptr<ColumnAlgebra> exact;
    MarkerRange vectors{};
    std::vector<double> errors{};
    kernels::AlignedVector<float> products{};
  };

  void set_gains(std::span<const double> norms);
  /// The largest |score| / length among the slots, unless it is below `best`.
  double improve(double best, const RowVector& vector, const float* products, double error,
                 MarkerRange slots, ColumnAlgebra& exact) const;

  const Design& design_;
  // By slot: what turns a centred column's product into score / length, and what that does to an
  // error.
  std::vector<double> gains_;
  kernels::AlignedVector<float> rough_gains_;
  kernels::AlignedVector<float> slacks_;
  std::vector<Share> shares_;
  std::vector<RowVector> vectors_;  ///< kept for the next ones
};

}  // namespace winnow
