#include "engine/penalised/spectrum.hpp"

#include <armadillo>

#include "engine/algebra/conjugate_gradients.hpp"

namespace winnow {

void Spectrum::update(Regressors& regressors, std::span<const Index> columns, double ridge,
                      bool will_last) {
  if (ridge >= least_ridge_ && std::ranges::equal(columns, columns_)) return;
  columns_.assign_range(columns);
  if (columns.size() <= (will_last ? 2500 : 600)) return find(regressors);
  estimate(regressors, will_last ? ridge / 10 : ridge);
}

double Spectrum::share_of(double ridge) const {
  double total = 0;
  for (Index at = 0; at < eigenvalues_.size(); ++at) {
    total += eigenvalues_[at] > 0
                 ? multiplicities_[at] * eigenvalues_[at] / (eigenvalues_[at] + ridge)
                 : 0;
  }
  return total;
}

double Spectrum::typical() const {
  double sum = 0;
  double squares = 0;
  for (Index at = 0; at < eigenvalues_.size(); ++at) {
    sum += multiplicities_[at] * eigenvalues_[at];
    squares += multiplicities_[at] * eigenvalues_[at] * eigenvalues_[at];
  }
  return squares / sum;
}

void Spectrum::find(Regressors& regressors) {
  arma::mat gram(columns_.size(), columns_.size());
  for (Index at = 0; at < columns_.size(); ++at) {
    regressors.gram(columns_[at], {columns_.data(), at + 1}, Precision::sampling,
                    {gram.colptr(at), at + 1});
  }
  const arma::vec values = arma::clamp(arma::eig_sym(arma::symmatu(gram)), 0, INFINITY);
  eigenvalues_.assign_range(values);
  multiplicities_.assign(values.n_elem, 1);
  least_ridge_ = 0;
}

void Spectrum::estimate(Regressors& regressors, double ridge) {
  const Design& design = regressors.design();
  const Index probes = std::clamp<Index>(20'000 / design.rows().size(), 2, 8);
  std::vector<double> products(columns_.size());
  const auto score = [&](const Residual& vector) {
    regressors.score(vector, columns_, Precision::sampling, products);
    std::vector<Effect> scores(columns_.size());
    for (Index at = 0; at < scores.size(); ++at) scores[at] = {columns_[at], products[at]};
    return scores;
  };
  const auto subtract = [&](std::span<const Effect> effects, Residual& vector) {
    regressors.subtract(effects, Precision::sampling, vector);
  };
  eigenvalues_.clear();
  multiplicities_.clear();
  for (Index probe = 0; probe < probes; ++probe) {
    const Quadrature run =
        conjugate_gradients(design, score, subtract, 1 / ridge, random_signs(design, probe), 3e-2);
    eigenvalues_.append_range(run.eigenvalues);
    for (const double weight : run.weights)
      multiplicities_.push_back(weight / static_cast<double>(probes));
  }
  least_ridge_ = ridge;
}

}  // namespace winnow
