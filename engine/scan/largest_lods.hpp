#pragma once

#include <functional>

#include "engine/data/rough_products.hpp"

namespace winnow {

/// The largest LOD of a linear scan, for many traits at once. Rough products rule out nearly all
/// markers, and the others are scored in full precision, so the answer is that of a whole scan.
class LargestLods {
 public:
  /// `norms` are the markers' squared lengths, in the metric of the test.
  LargestLods(const Design& design, std::span<const double> norms, Index threads);

  /// How many to take at once.
  static Index best_count(Index individuals);

  /// `rooted` is what a marker is multiplied with: a trait's rooted residuals, whose `squares` are
  /// 0 if its replicate has failed.
  void add(std::vector<double> rooted, double squares);
  Index size() const { return squares_.size(); }
  /// Of those added since the last call. Collective over the team; calls `pulse` now and then.
  std::vector<double> take(const std::function<void()>& pulse);

 private:
  struct Share {
    std::unique_ptr<RoughProducts> rough;
    std::unique_ptr<ColumnAlgebra> exact;
    MarkerRange vectors{};
    std::vector<double> errors{};
    kernels::AlignedVector<float> products{};
  };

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
  std::vector<double> squares_;
};

}  // namespace winnow
