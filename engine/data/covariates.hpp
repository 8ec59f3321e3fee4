#pragma once

#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

struct Covariate {
  std::string name;
  std::vector<double> values;  ///< one per individual of the analysis
};

/// The intercept and covariates W, as an orthonormal basis [1/sqrt(n), Q] with W = [1/sqrt(n), Q]
/// R.
class CovariateBasis {
 public:
  /// Throws an InputError that names the columns if they are collinear.
  CovariateBasis(Index individuals, const std::vector<Covariate>& covariates);

  Index individuals() const { return individuals_; }
  /// Without the intercept.
  Index size() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_; }
  Index degrees_of_freedom() const { return individuals_ - size() - 1; }

  /// A column of Q.
  std::span<const double> direction(Index index) const {
    return std::span(directions_).subspan(index * individuals_, individuals_);
  }

  /// Takes the span of W out of `values`, and returns its coordinates, the intercept's first.
  std::vector<double> project_out(std::span<double> values) const;

  /// Turns coordinates into the intercept and the covariates' effects, in place.
  void to_coefficients(std::span<double> coordinates) const;

 private:
  Index individuals_;
  std::vector<std::string> names_;
  std::vector<double> directions_;
  std::vector<double> triangle_;  ///< R, by columns
};

}  // namespace winnow
