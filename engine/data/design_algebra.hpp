#pragma once

#include "engine/data/lent_columns.hpp"
#include "engine/parallel/dealt_markers.hpp"

namespace winnow {

/// A residual r, kept as u = r + Q h so that a change of effect never touches the covariates.
struct Residual {
  RowVector unprojected;            ///< u
  std::vector<double> coordinates;  ///< h = Q'u
};

/// A marker's effect, or a change in it, on the scale of the Design.
struct Effect {
  Index marker = 0;
  double value = 0;
};

/// Products with the Design's matrix X. Each is collective over the team: ranks and threads
/// divide the markers, and every rank gets the whole answer, with the same bits however it was
/// divided. Holds scratch memory, so each job's thread needs its own. Lists of markers ascend.
class DesignAlgebra {
 public:
  DesignAlgebra(const Design& design, Index threads);

  const Design& design() const { return design_; }

  /// out = X[, rows]' X[, markers], row after row. At most LentColumns::most_at_once rows.
  void gram(std::span<const Index> rows, std::span<const Index> markers, std::span<double> out);

  /// r -= X changes
  void subtract(std::span<const Effect> changes, Residual& residual);

  /// The same, and then out = X[, markers]' r.
  void subtract_and_score(std::span<const Effect> changes, Residual& residual,
                          std::span<const Index> markers, std::span<double> out);

 private:
  /// For at most LentColumns::most_at_once changes: updates the coordinates, and returns what is
  /// left to do to the vector.
  std::span<const ColumnStep> begin_update(std::span<const Effect> changes, Residual& residual);
  /// Turns products with centred columns into products with the Design's, times `scale`.
  void scale_and_project(double scale, const double* coordinates, double* values) const;

  const Design& design_;
  Index threads_;
  std::unique_ptr<ColumnAlgebra> columns_;
  LentColumns lent_;
  DealtMarkers dealt_;
  std::array<ColumnStep, LentColumns::most_at_once> steps_;
};

}  // namespace winnow
