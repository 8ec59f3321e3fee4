#include "engine/variational/ridge_evidence.hpp"

#include <armadillo>

#include "engine/algebra/conjugate_gradients.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

Quadrature solve(DesignAlgebra& algebra, double ratio, const Residual& right, double tolerance) {
  return conjugate_gradients(
      algebra.design(),
      [&](const Residual& vector) { return list_effects(algebra.score_all(vector)); },
      [&](std::span<const Effect> effects, Residual& vector) { algebra.subtract(effects, vector); },
      ratio, right, tolerance);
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
  const Quadrature run =
      solve(algebra, reference_, is_trait ? trait_ : random_signs(algebra.design(), runs_),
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
  const Quadrature run = solve(algebra, chosen, trait_, 1e-6);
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
