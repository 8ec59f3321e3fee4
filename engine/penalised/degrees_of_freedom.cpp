#include "engine/penalised/degrees_of_freedom.hpp"

#include <armadillo>

#include "engine/algebra/conjugate_gradients.hpp"

namespace winnow {

/// Without a ridge, it takes the columns to be orthogonal. That is exact for the lasso of one
/// trait, and otherwise an upper bound in the manner of Yuan and Lin: a direction counts by the
/// share of its curvature that comes from the data.
double DegreesOfFreedom::of(PenalisedSolver& solver, bool is_exact) {
  const Penalty penalty = solver.penalty().times(1 / loss_.mean_curvature());
  if (penalty.ridge > 0 && is_exact)
    return of_ridge(solver.effects(0), penalty.ridge, penalty.rows == 0);
  double total = 0;
  solver.for_each_active([&](std::span<const Index> columns, std::span<const double> effects) {
    const double size = length(effects);
    const double of_group = penalty.of_group(columns.size()) / size;
    total += 1;
    for (Index at = 0; at < columns.size(); ++at) {
      const double own = length(effects.subspan(at * penalty.responses, penalty.responses));
      if (own == 0) continue;
      const double norm = regressors_.norms()[columns[at]];
      total += (1 - own * own / (size * size)) * norm / (norm + of_group) +
               static_cast<double>(penalty.responses - 1) * norm /
                   (norm + of_group + penalty.rows / own);
    }
  });
  return total;
}

double DegreesOfFreedom::of_ridge(std::span<const Effect> effects, double ridge, bool is_dense) {
  if (!std::ranges::equal(effects, columns_, {}, &Effect::marker) || ridge < least_ridge_) {
    columns_.resize(effects.size());
    std::ranges::transform(effects, columns_.begin(), &Effect::marker);
    // Ridge regression keeps its columns, so one spectrum serves its whole path.
    if (columns_.size() <= (is_dense ? 2500 : 600)) {
      find_spectrum();
    } else {
      estimate_spectrum(is_dense ? ridge / 10 : ridge);
    }
  }
  const arma::vec values(eigenvalues_);
  return arma::dot(arma::vec(multiplicities_), values / (values + ridge));
}

void DegreesOfFreedom::find_spectrum() {
  arma::mat gram(columns_.size(), columns_.size());
  for (Index at = 0; at < columns_.size(); ++at) {
    regressors_.gram(columns_[at], {columns_.data(), at + 1}, Precision::sampling,
                     {gram.colptr(at), at + 1});
  }
  const arma::vec values = arma::clamp(arma::eig_sym(arma::symmatu(gram)), 0, INFINITY);
  eigenvalues_.assign(values.begin(), values.end());
  multiplicities_.assign(values.n_elem, 1);
  least_ridge_ = 0;
}

void DegreesOfFreedom::estimate_spectrum(double ridge) {
  const Design& design = regressors_.design();
  const Index probes = std::clamp<Index>(20'000 / design.rows().size(), 2, 8);
  std::vector<double> products(columns_.size());
  const auto score = [&](const Residual& vector) {
    regressors_.score(vector, columns_, Precision::sampling, products);
    std::vector<Effect> scores(columns_.size());
    for (Index at = 0; at < scores.size(); ++at) scores[at] = {columns_[at], products[at]};
    return scores;
  };
  const auto subtract = [&](std::span<const Effect> effects, Residual& vector) {
    regressors_.subtract(effects, Precision::sampling, vector);
  };
  eigenvalues_.clear();
  multiplicities_.clear();
  for (Index probe = 0; probe < probes; ++probe) {
    const Quadrature run =
        conjugate_gradients(design, score, subtract, 1 / ridge, random_signs(design, probe), 3e-2);
    eigenvalues_.insert(eigenvalues_.end(), run.eigenvalues.begin(), run.eigenvalues.end());
    for (const double weight : run.weights)
      multiplicities_.push_back(weight / static_cast<double>(probes));
  }
  least_ridge_ = ridge;
}

}  // namespace winnow
