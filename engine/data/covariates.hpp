#pragma once

#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

struct Covariate {
  std::string name;
  std::vector<double> values;  ///< one per individual of the analysis
};

/// The intercept and covariates W = Q R, with Q orthonormal under the records' weights.
class CovariateBasis {
 public:
  /// Empty `weights` are all 1; others are scaled to a mean of 1. Throws an InputError that names
  /// the columns if they are collinear.
  CovariateBasis(Index individuals, const std::vector<Covariate>& covariates,
                 std::vector<double> weights = {});

  /// Without the intercept.
  const std::vector<std::string>& names() const { return names_; }
  Index degrees_of_freedom() const { return individuals_ - names_.size() - 1; }
  std::span<const double> weights() const { return weights_; }

  /// What the scaling made of a weight of 1, and of the median weight.
  double unit_weight() const { return unit_weight_; }
  double median_weight() const { return median_weight_; }

  /// With the intercept.
  Index columns() const { return names_.size() + 1; }
  /// A column of Q.
  std::span<const double> direction(Index column) const {
    return std::span(directions_).subspan(column * individuals_, individuals_);
  }
  /// How many columns of Q, the last ones, a centred marker can load on. Centring takes care of the
  /// intercept unless there are weights.
  Index size() const { return names_.size() + (weights_.empty() ? 0 : 1); }
  /// One of those, times the weights: its product with a vector is that vector's coordinate.
  std::vector<double> functional(Index index) const;

  /// Takes the span of W out of `values`, and returns its coordinates, the intercept's first.
  std::vector<double> project_out(std::span<double> values) const;
  /// Multiplies values by the roots of the weights, which gives residuals one variance; and back.
  void root(std::span<double> values) const;
  void unroot(std::span<double> values) const;
  /// 1 less each individual's leverage.
  std::vector<double> residual_shares() const;
  /// The weighted sum.
  double squares(std::span<const double> values) const;

  /// Turns coordinates into the intercept and the covariates' effects, in place.
  void to_coefficients(std::span<double> coordinates) const;

  /// The same span, under the weights times these factors.
  CovariateBasis reweighted(std::span<const double> factors) const;
  /// Individual i gets the covariates and the weight of individual order[i].
  void reorder(std::span<const Index> order);
  bool operator==(const CovariateBasis&) const = default;

 private:
  std::vector<double> weighted(std::span<const double> values) const;

  Index individuals_;
  std::vector<double> weights_;
  double unit_weight_ = 1;
  double median_weight_ = 1;
  std::vector<std::string> names_;
  std::vector<double> directions_;  ///< Q, by columns
  std::vector<double> triangle_;    ///< R, by columns
};

}  // namespace winnow
