#include "engine/algebra/conjugate_gradients.hpp"

#include <armadillo>
#include <utility>

#include "engine/random.hpp"

namespace winnow {

Quadrature conjugate_gradients(const Design& design, const Score& score, const Subtract& subtract,
                               double ratio, const Residual& right, double tolerance) {
  constexpr Index most_steps = 500;
  Quadrature run{design.zero_residual(), {}, {}};
  Residual left = right;
  Residual direction = right;
  const double first_squares = design.dot(right, right);
  std::vector<double> diagonal;  // of Lanczos' tridiagonal matrix
  std::vector<double> beside;
  double carried = 0;
  for (double squares = first_squares;
       squares > tolerance * tolerance * first_squares && diagonal.size() < most_steps;) {
    std::vector<Effect> scores = score(direction);
    for (Effect& one : scores) one.value *= -ratio;
    Residual image = direction;
    subtract(scores, image);
    const double step = squares / design.dot(direction, image);
    run.solution.add(step, direction);
    left.add(-step, image);
    const double shrinkage = std::max(0.0, design.dot(left, left)) / squares;
    squares *= shrinkage;
    image = std::exchange(direction, left);
    direction.add(shrinkage, image);
    diagonal.push_back(1 / step + std::exchange(carried, shrinkage / step));
    beside.push_back(std::sqrt(shrinkage) / step);
  }
  if (diagonal.empty()) return run;
  arma::mat tridiagonal = arma::diagmat(arma::vec(diagonal));
  for (Index at = 1; at < diagonal.size(); ++at) {
    tridiagonal(at, at - 1) = tridiagonal(at - 1, at) = beside[at - 1];
  }
  arma::mat vectors;
  arma::vec values;
  arma::eig_sym(values, vectors, tridiagonal);
  for (Index node = 0; node < values.n_elem; ++node) {
    run.eigenvalues.push_back(std::max(0.0, (values[node] - 1) / ratio));
    run.weights.push_back(first_squares * vectors(0, node) * vectors(0, node));
  }
  return run;
}

Residual random_signs(const Design& design, Index probe) {
  Rng rng(0, Stream::probes, probe);
  std::vector<double> values(design.rows().size());
  for (Index at = 0; at < values.size(); ++at) {
    const double weight = design.is_weighted() ? design.covariates().weights()[at] : 1;
    values[at] = (rng() % 2 == 0 ? 1 : -1) / std::sqrt(weight);
  }
  design.covariates().project_out(values);
  return design.residual_of(values);
}

}  // namespace winnow
