#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

/// X'WX among some markers, under weights that change too often for it to be kept. The columns are
/// centred and scaled, but the covariates are not projected out. Collective over the team.
class WeightedGram {
 public:
  explicit WeightedGram(const Design& design)
      : column_(design.zero_residual()), product_(column_) {}

  /// Sets `column()` to a marker's.
  void fetch(Index marker, DesignAlgebra& algebra);
  const double* column() const { return column_.unprojected.values.data(); }
  /// Of that column with other markers.
  void products(const RowVector& weights, std::span<const Index> markers, DesignAlgebra& algebra,
                std::span<double> out);

  /// Keeps references to all three.
  void open(const RowVector& weights, std::span<const Index> markers, DesignAlgebra& algebra);
  // By position among those markers:
  std::span<const double> norms() const { return norms_; }
  /// Valid until the next call, which may fetch.
  const float* row(Index position);

 private:
  Residual column_;
  Residual product_;  ///< whose coordinates stay zero

  const RowVector* weights_ = nullptr;
  std::span<const Index> markers_;
  DesignAlgebra* algebra_ = nullptr;
  std::vector<double> norms_;
  std::vector<double> products_;
  std::vector<Index> owners_;  ///< of the rows
  std::vector<float> rows_;
};

}  // namespace winnow
