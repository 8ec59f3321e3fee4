#include "engine/longitudinal/mixed_model.hpp"

#include "engine/algebra/small_cholesky.hpp"
#include "engine/error.hpp"
#include "engine/longitudinal/minimise.hpp"

namespace winnow {

MixedModel::MixedModel(const Visits& visits, Index fixed, const RowOf& row_of)
    : visits_(static_cast<double>(visits.times.size())),
      centre_(arma::mean(arma::vec(visits.values))),
      time_centre_(arma::mean(arma::vec(visits.times))),
      time_unit_(arma::stddev(arma::vec(visits.times), 1)),
      moments_(visits.individuals(), 3),
      crossed_{arma::mat(visits.individuals(), fixed), arma::mat(visits.individuals(), fixed)},
      gram_(fixed + 1, fixed + 1, arma::fill::zeros),
      sums_{arma::mat(visits.individuals(), 2), {}} {
  for (Index individual = 0; individual < visits.individuals(); ++individual) {
    const MarkerRange own = visits[individual];
    arma::mat rows(fixed + 1, own.size());  // of F, and then y
    arma::mat random(own.size(), 2, arma::fill::ones);
    for (Index at = 0; at < own.size(); ++at) {
      row_of(individual, own.first + at, {rows.colptr(at), fixed});
      rows(fixed, at) = visits.values[own.first + at] - centre_;
      random(at, 1) = (visits.times[own.first + at] - time_centre_) / time_unit_;
    }
    gram_ += rows * rows.t();
    const arma::mat crossed = (rows * random).t();
    for (const Index term : {0, 1}) crossed_[term].row(individual) = crossed.row(term).head(fixed);
    sums_.own.row(individual) = crossed.col(fixed).t();
    moments_.row(individual) = {static_cast<double>(own.size()), arma::accu(random.col(1)),
                                arma::dot(random.col(1), random.col(1))};
  }
  sums_.fixed = gram_.col(fixed).head(fixed);
  sums_.squares = gram_(fixed, fixed);
  gram_.resize(fixed, fixed);
}

void MixedModel::standardise() {
  const Fit pooled = fit(weights(arma::zeros(2, 2)), sums_);
  if (pooled.root.empty() || pooled.squares <= 1e-14 * sums_.squares) {
    throw InputError("{}; use fewer covariates, or a trait with more visits",
                     pooled.root.empty()
                         ? "the visits cannot tell the covariates' effects over time apart"
                         : "the mean curve and the covariates leave nothing to explain");
  }
  unit_ = std::sqrt(pooled.squares / visits_);
  sums_ = {sums_.own / unit_, sums_.fixed / unit_, sums_.squares / (unit_ * unit_)};
}

MixedModel::Sums MixedModel::less(const arma::mat& genetic) const {
  const arma::mat own = sums_.own - times(moments_, genetic);
  return {own, sums_.fixed - crossed_[0].t() * genetic.col(0) - crossed_[1].t() * genetic.col(1),
          sums_.squares - arma::dot(genetic, sums_.own + own)};
}

/// With S = Z'Z and the ratio D: (I + S D)^-1 S and D (I + S D)^-1, neither of which needs an
/// inverse of S or D.
MixedModel::Weights MixedModel::weights(const arma::mat22& ratio) const {
  Weights made{arma::mat(arma::size(moments_)), arma::mat(arma::size(moments_))};
  const std::array own{ratio(0, 0), ratio(0, 1), ratio(1, 1)};
  const double of_ratio = std::max(own[0] * own[2] - own[1] * own[1], 0.0);
  LogProduct determinant;
  for (Index at = 0; at < moments_.n_rows; ++at) {
    const std::array seen{moments_.at(at, 0), moments_.at(at, 1), moments_.at(at, 2)};
    const double of_seen = std::max(seen[0] * seen[2] - seen[1] * seen[1], 0.0);
    const double whole =
        1 + seen[0] * own[0] + 2 * seen[1] * own[1] + seen[2] * own[2] + of_seen * of_ratio;
    determinant.times(whole);
    for (const Index entry : {0, 1, 2}) {
      const double sign = entry == 1 ? -1 : 1;
      made.information.at(at, entry) = (seen[entry] + sign * of_seen * own[2 - entry]) / whole;
      made.spread.at(at, entry) = (own[entry] + sign * of_ratio * seen[2 - entry]) / whole;
    }
  }
  made.log_determinant = determinant.value();
  return made;
}

MixedModel::Fit MixedModel::fit(const Weights& weights, const Sums& sums,
                                const arma::mat& penalty) const {
  arma::mat information = gram_;
  if (!penalty.empty()) information += penalty;
  const arma::mat random = times(weights.spread, sums.own);
  const arma::vec scores =
      sums.fixed - crossed_[0].t() * random.col(0) - crossed_[1].t() * random.col(1);
  // The spreads' Cholesky factors turn their sum into a symmetric product, at half the cost.
  const arma::vec level = arma::sqrt(weights.spread.col(0));
  const arma::vec shared = weights.spread.col(1) / arma::clamp(level, 1e-150, INFINITY);
  const arma::vec slope =
      arma::sqrt(arma::clamp(weights.spread.col(2) - arma::square(shared), 0, INFINITY));
  arma::mat weighted(2 * level.size(), gram_.n_cols, arma::fill::none);
  for (Index column = 0; column < weighted.n_cols; ++column) {
    weighted.col(column).head(level.size()) =
        crossed_[0].col(column) % level + crossed_[1].col(column) % shared;
    weighted.col(column).tail(level.size()) = crossed_[1].col(column) % slope;
  }
  information -= arma::mat(weighted.t() * weighted);
  Fit found;
  if (!arma::chol(found.root, arma::symmatu(information)) ||
      arma::any(arma::square(found.root.diag()) < 1e-13 * information.diag()))
    return {};
  const arma::vec whitened =
      arma::solve(arma::trimatl(found.root.t()), scores, arma::solve_opts::fast);
  found.effects = arma::solve(arma::trimatu(found.root), whitened, arma::solve_opts::fast);
  found.squares =
      std::max(sums.squares - arma::dot(random, sums.own) - arma::dot(whitened, whitened),
               1e-15 * sums.squares);
  return found;
}

double MixedModel::deviance(const Weights& weights, const Fit& fit, double freedom) const {
  return weights.log_determinant +
         (freedom < visits_ ? 2 * arma::accu(arma::log(fit.root.diag())) : 0) +
         freedom * (1 + std::log(2 * arma::datum::pi * fit.squares * unit_ * unit_ / freedom));
}

arma::mat22 MixedModel::ratio_of(const arma::vec& factor) {
  const arma::vec all = arma::resize(factor, 3, 1);
  const arma::mat22 lower{{all[0], 0}, {all[1], all[2]}};
  return lower * lower.t();
}

double MixedModel::optimise(const Sums& sums, bool is_restricted, arma::vec& factor,
                            double tolerance) const {
  return minimise(
      [&](const arma::vec& trial) {
        const Weights own = weights(ratio_of(trial));
        return deviance(own, fit(own, sums),
                        visits_ - (is_restricted ? static_cast<double>(gram_.n_rows) : 0));
      },
      factor, tolerance);
}

arma::mat MixedModel::left(const Sums& sums, const arma::vec& effects) const {
  return sums.own - arma::join_rows(crossed_[0] * effects, crossed_[1] * effects);
}

double MixedModel::squares(const Sums& sums, const arma::vec& effects,
                           const arma::mat& random) const {
  return sums.squares + arma::dot(effects, gram_ * effects - 2 * sums.fixed) +
         arma::dot(random, times(moments_, random) - 2 * left(sums, effects));
}

arma::mat MixedModel::fixed_scores(const Weights& weights) const {
  arma::mat all(moments_.n_rows, 2 * gram_.n_rows);
  for (Index column = 0; column < gram_.n_rows; ++column) {
    all.cols(arma::uvec{column, gram_.n_rows + column}) =
        scores(weights, arma::join_rows(crossed_[0].col(column), crossed_[1].col(column)));
  }
  return all;
}

}  // namespace winnow
