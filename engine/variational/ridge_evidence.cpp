#include "engine/variational/ridge_evidence.hpp"

#include <armadillo>

#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

constexpr Index most_steps = 500;

struct Run {
  Residual solution;
  std::vector<double> eigenvalues;  ///< of K, as the quadrature's nodes
  std::vector<double> weights;
};

/// Solves (I + ratio K) x = right, to a relative residual of `tolerance`.
Run conjugate_gradients(DesignAlgebra& algebra, double ratio, const Residual& right,
                        double tolerance) {
  const Design& design = algebra.design();
  Run run{design.zero_residual(), {}, {}};
  Residual left = right;
  Residual direction = right;
  const double first_squares = design.dot(right, right);
  std::vector<double> diagonal;  // of Lanczos' tridiagonal matrix
  std::vector<double> beside;
  double carried = 0;
  for (double squares = first_squares;
       squares > tolerance * tolerance * first_squares && diagonal.size() < most_steps;) {
    std::vector<Effect> scores = list_effects(algebra.score_all(direction));
    for (Effect& score : scores) score.value *= -ratio;
    Residual image = direction;
    algebra.subtract(scores, image);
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

/// The same signs for every seed: they are a means of integration, not part of a model.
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

}  // namespace

InverseGammaPrior ridge_prior(const PriorOptions& options, const Design& design) {
  return options.inverse_gamma("variance_ratio", 0.5, options.mean_ratio(design) / 4);
}

RidgeEvidence::RidgeEvidence(const Design& design, Residual trait, const PriorOptions& options,
                             InverseGammaPrior noise_prior)
    : trait_(std::move(trait)),
      ratio_prior_(ridge_prior(options, design)),
      noise_prior_(noise_prior),
      freedom_(static_cast<double>(design.covariates().degrees_of_freedom())),
      reference_(10 / design.total_variance()),  // a heritability of 0.9
      // With m probes, the error of ln v is about 1 / sqrt(m) of its posterior standard deviation.
      probes_(
          std::clamp<Index>(300'000'000 / (design.rows().size() * design.usable_markers()), 8, 64)),
      ratios_(arma::conv_to<std::vector<double>>::from(reference_ * arma::logspace(-9, 5, 1401))),
      squares_(ratios_.size()),
      log_determinants_(ratios_.size()) {}

void RidgeEvidence::advance(DesignAlgebra& algebra) {
  const bool is_trait = runs_ == 0;
  // The quadrature's error is the square of the solution's.
  const Run run = conjugate_gradients(algebra, reference_,
                                      is_trait ? trait_ : random_signs(algebra.design(), runs_),
                                      is_trait ? 1e-3 : 3e-2);
  for (Index node = 0; node < run.weights.size(); ++node) {
    kernels::for_each(ratios_.size(), [=, this, eigenvalue = run.eigenvalues[node],
                                       weight = run.weights[node]](Index at) {
      const double inflation = 1 + ratios_[at] * eigenvalue;
      squares_[at] += is_trait ? weight / inflation : 0;
      log_determinants_[at] += is_trait ? 0 : weight * kernels::positive_log(inflation);
    });
  }
  if (++runs_ <= probes_ || ratio() < reference_) return;
  reference_ = 5 * ratio();
  runs_ = 0;
  for (auto* sums : {&squares_, &log_determinants_}) std::ranges::fill(*sums, 0);
}

double RidgeEvidence::ratio() const {
  if (ratio_prior_.fixed) return *ratio_prior_.fixed;
  arma::vec logs(ratios_.size());
  for (Index at = 0; at < ratios_.size(); ++at) {
    const double misfit = noise_prior_.fixed ? squares_[at] / (2 * *noise_prior_.fixed)
                                             : (noise_prior_.shape + freedom_ / 2) *
                                                   std::log(noise_prior_.scale + squares_[at] / 2);
    logs[at] = ratio_prior_.log_density(ratios_[at]) - misfit -
               log_determinants_[at] / static_cast<double>(2 * probes_);
  }
  const arma::vec masses = arma::exp(logs - logs.max());
  return std::exp(arma::dot(masses, arma::log(arma::vec(ratios_))) / arma::accu(masses));
}

std::vector<Effect> RidgeEvidence::effects(DesignAlgebra& algebra) const {
  const double chosen = ratio();
  Run run = conjugate_gradients(algebra, chosen, trait_, 1e-6);
  std::vector<Effect> means = list_effects(algebra.score_all(run.solution));
  for (Effect& mean : means) mean.value *= chosen;
  return means;
}

Snapshot RidgeEvidence::save() const {
  return {{"runs", {static_cast<double>(runs_)}},
          {"reference", {reference_}},
          {"squares", squares_},
          {"log_determinants", log_determinants_}};
}

void RidgeEvidence::load(const Snapshot& snapshot) {
  runs_ = static_cast<Index>(snapshot.at("runs").at(0));
  reference_ = snapshot.at("reference").at(0);
  squares_ = snapshot.at("squares");
  log_determinants_ = snapshot.at("log_determinants");
}

}  // namespace winnow
