#pragma once

#include "engine/data/design_algebra.hpp"

namespace winnow {

/// The columns of Designs on the same individuals, numbered through: markers, and perhaps pairs.
/// Like a DesignAlgebra it is collective over the team, and its lists ascend.
class Regressors {
 public:
  Regressors(std::span<const Design* const> designs, Index threads);

  /// The first, for the rows and covariates that all share.
  const Design& design() const { return parts_.front().algebra->design(); }
  Index size() const { return norms_.size(); }
  /// Zero for a column that is set aside.
  std::span<const double> norms() const { return norms_; }
  std::vector<Index> usable() const;
  /// The usable columns, and those that screening took away.
  Index contenders() const { return contenders_; }
  /// Whether those could fit any trait exactly.
  bool is_wide() const { return contenders_ >= design().covariates().degrees_of_freedom(); }
  /// Each column's factor from its Design, and its weighted variance after that.
  std::vector<double> scales() const;
  std::vector<double> variances() const;

  /// Multiplies each column by a factor, from now on.
  void stretch(std::span<const double> factors);
  /// All of a column's factors together.
  double stretch_of(Index column) const { return factors_.empty() ? 1 : factors_[column]; }

  void score(const Residual& residual, std::span<const Index> columns, Precision precision,
             std::span<double> out);
  /// Many changes are rounded unless the precision is full.
  void subtract(std::span<const Effect> changes, Precision precision, Residual& residual);
  /// X * effects
  Residual fitted(std::span<const Effect> effects);
  /// One row of X'X.
  void gram(Index row, std::span<const Index> columns, Precision precision, std::span<double> out);

 private:
  struct Part {
    std::unique_ptr<DesignAlgebra> algebra;
    MarkerRange columns;
  };

  template <class OfSlot>
  std::vector<double> by_column(OfSlot of_slot) const;
  void apply_factors(double more, std::span<const Index> columns, std::span<double> out) const;

  std::vector<Part> parts_;
  Index contenders_ = 0;
  std::vector<double> norms_;
  std::vector<double> factors_;
  std::vector<Index> markers_;
  std::vector<Effect> changes_;
};

}  // namespace winnow
