#pragma once

#include "engine/data/lent_columns.hpp"
#include "engine/data/shared_update.hpp"
#include "engine/parallel/dealt_markers.hpp"

namespace winnow {

/// Products with the Design's matrix X. Each is collective over the team: ranks and threads
/// divide the markers and the rows, and every rank gets the whole answer, with the same bits
/// however it was divided. Holds scratch memory, so each job's thread needs its own. Lists of
/// markers ascend.
class DesignAlgebra {
 public:
  DesignAlgebra(const Design& design, Index threads);

  const Design& design() const { return design_; }

  /// Between these, the residual does not travel between sample shards, and so is fit only for this
  /// class.
  void divide(Residual& residual) const {
    residual.unprojected.is_divided = !design_.is_weighted();
  }
  void reunite(Residual& residual) const;

  /// out = X[, rows]' X[, markers], row after row. At most LentColumns::most_at_once rows.
  void gram(std::span<const Index> rows, std::span<const Index> markers, std::span<double> out);

  /// The same among any number of markers.
  void gram(std::span<const Index> markers, std::span<double> out);
  /// Of the markers, centred and scaled but not projected.
  void weighted_squares(const RowVector& weights, std::span<const Index> markers,
                        std::span<double> out);

  /// r -= X changes. A few changes are exact; more are rounded, as SharedUpdate says.
  void subtract(std::span<const Effect> changes, Residual& residual);

  void subtract_rounded(std::span<const Effect> changes, Residual& residual) {
    shared_.subtract(changes, residual);
  }

  /// subtract(), and then out = X[, markers]' r.
  void subtract_and_score(std::span<const Effect> changes, Residual& residual,
                          std::span<const Index> markers, std::span<double> out);

  /// The same for several residuals, row after row, with one message.
  void subtract_and_score(std::span<const std::vector<Effect>> changes,
                          std::span<Residual> residuals, std::span<const Index> markers,
                          std::span<double> out);
  /// out = X[, markers]' r
  void score(const Residual& residual, std::span<const Index> markers, Precision precision,
             std::span<double> out);
  /// X'r for every marker.
  std::vector<double> score_all(const Residual& residual,
                                Precision precision = Precision::sampling);

 private:
  void subtract_and_score_own(std::span<const Effect> changes, Residual& residual, Index row);
  void weighted_products(const DesignColumn& column, double* out);
  /// For at most LentColumns::most_at_once changes: updates the coordinates, and returns what is
  /// left to do to the vector.
  std::span<const ColumnStep> begin_update(std::span<const Effect> changes, Residual& residual);
  /// Turns products with centred columns into products with the Design's, times `scale`.
  void scale_and_project(double scale, const double* coordinates, double* values) const;

  const Design& design_;
  Index threads_;
  std::unique_ptr<ColumnAlgebra> columns_;
  LentColumns lent_;
  SharedUpdate shared_;
  RowVector scratch_;  ///< with weights
  DealtMarkers dealt_;
  std::array<ColumnStep, LentColumns::most_at_once> steps_;
};

}  // namespace winnow
