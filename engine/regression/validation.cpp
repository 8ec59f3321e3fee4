#include "engine/regression/validation.hpp"

#include <armadillo>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "engine/prediction/folds.hpp"

namespace winnow {
namespace {

/// A factor's level may be absent from the training set; it then gets about the average effect.
std::vector<Covariate> independent_covariates(const CovariateBasis& basis,
                                              std::span<const Index> training) {
  if (basis.columns() == 1) return {};
  arma::mat directions(basis.direction(0).size(), basis.columns() - 1);
  for (Index at = 0; at < directions.n_cols; ++at)
    std::ranges::copy(basis.direction(at + 1), directions.colptr(at));
  arma::mat seen = directions.rows(
      arma::conv_to<arma::uvec>::from(std::vector(training.begin(), training.end())));
  seen.each_row() -= arma::mean(seen);
  arma::vec squares;
  arma::mat rotation;
  arma::eig_sym(squares, rotation, seen.t() * seen);
  directions *= rotation.cols(arma::find(squares > 1e-10));
  std::vector<Covariate> covariates(directions.n_cols);
  for (Index at = 0; at < covariates.size(); ++at) {
    covariates[at].values.assign(directions.begin_col(at), directions.end_col(at));
  }
  return covariates;
}

double weight_of(const Trait& trait, Index individual) {
  return trait.covariates.weights().empty() ? 1 : trait.covariates.weights()[individual];
}

}  // namespace

Variable tuning_folds(const Trait& trait, Index count, std::uint64_t seed) {
  std::vector<bool> members(trait.rows.size(), true);
  if (trait.families || !trait.is_binary) {
    return draw_folds(members, trait.families ? &*trait.families : nullptr, count, seed);
  }
  // The controls go on dealing from the fold at which the cases stopped.
  for (Index at = 0; at < members.size(); ++at) members[at] = trait.observed[at] == 1;
  const auto cases = static_cast<double>(std::ranges::count(members, true));
  const Variable of_cases = draw_folds(members, nullptr, count, seed);
  members.flip();
  Variable folds = draw_folds(members, nullptr, count, seed);
  for (Index at = 0; at < members.size(); ++at) {
    folds.values[at] =
        members[at] ? std::fmod(folds.values[at] + cases, count) : of_cases.values[at];
  }
  folds.levels.resize(std::min(count, members.size()));
  return folds;
}

Validation::Validation(const Trait& trait, const Variable& folds, Index fold,
                       std::vector<Trait>& training)
    : whole_(trait) {
  std::vector<Index> kept;
  for (Index at = 0; at < trait.rows.size(); ++at) {
    (folds.values[at] == static_cast<double>(fold) ? held_out_ : kept).push_back(at);
  }
  for (const Index at : held_out_) weight_ += weight_of(trait, at);
  const auto refuse = [&] {
    throw InputError(
        "trait '{}' cannot be tuned by cross-validation: without one of the folds, too few "
        "individuals or too little variation is left; give other --folds, or --tune bic",
        trait.name);
  };
  if (kept.size() < trait.covariates.columns() + 2) refuse();

  covariates_ = independent_covariates(trait.covariates, kept);
  std::vector<Covariate> covariates = covariates_;
  for (Covariate& covariate : covariates) covariate.values = among(covariate.values, kept);
  const CovariateBasis basis(kept.size(), covariates, among(trait.covariates.weights(), kept));
  try {
    const std::vector<double> observed = among(trait.observed, kept);
    training.push_back({.name = fmt::format("{} without tuning fold {}", trait.name, fold + 1),
                        .rows = among(trait.rows, kept),
                        .covariates = basis,
                        .response = Response::standardise(observed, basis),
                        .observed = observed,
                        .is_binary = trait.is_binary});
  } catch (const InputError&) {
    refuse();
  }
}

double Validation::loss(const Estimate& estimate, std::span<const double> genetic_values,
                        bool is_logistic) const {
  constexpr double least_probability = 1e-5;  // as in glmnet
  double total = 0;
  for (const Index at : held_out_) {
    double fitted = estimate.coefficients[0] + genetic_values[whole_.rows[at]];
    for (Index covariate = 0; covariate < covariates_.size(); ++covariate) {
      fitted += estimate.coefficients[covariate + 1] * covariates_[covariate].values[at];
    }
    const double observed = whole_.observed[at];
    total +=
        weight_of(whole_, at) *
        (is_logistic ? -2 * std::log(std::clamp(probability_of(observed == 1 ? fitted : -fitted),
                                                least_probability, 1 - least_probability))
                     : (observed - fitted) * (observed - fitted));
  }
  return total;
}

/// A fold whose path ended by itself keeps its last fit; one that was cut short ends the curve.
ValidationCurve ValidationCurve::of(std::span<const Snapshot> folds) {
  Index longest = 0;
  Index limit = ~Index{0};
  arma::vec shares(folds.size());
  for (Index fold = 0; fold < folds.size(); ++fold) {
    const Index points = folds[fold].at("losses").size();
    longest = std::max(longest, points);
    if (folds[fold].contains("was_cut")) limit = std::min(limit, points);
    shares[fold] = folds[fold].at("share")[0];
  }
  shares /= arma::accu(shares);
  ValidationCurve curve;
  arma::vec losses(folds.size());
  for (Index point = 0; point < std::min(longest, limit); ++point) {
    std::ranges::transform(folds, losses.begin(), [=](const Snapshot& fold) {
      const std::vector<double>& own = fold.at("losses");
      return own[std::min(point, own.size() - 1)];
    });
    const double mean = arma::dot(shares, losses);
    curve.means.push_back(mean);
    curve.standard_errors.push_back(arma::norm(arma::sqrt(shares) % (losses - mean)) /
                                    std::sqrt(folds.size() - 1));
  }
  curve.ends_too_soon = limit <= longest && curve.best(false) + 5 >= limit;
  return curve;
}

Index ValidationCurve::best(bool within_one_error) const {
  const Index least = std::ranges::min_element(means) - means.begin();
  if (!within_one_error || std::isnan(standard_errors[least])) return least;
  return std::ranges::find_if(
             means, [&](double mean) { return mean <= means[least] + standard_errors[least]; }) -
         means.begin();
}

}  // namespace winnow
