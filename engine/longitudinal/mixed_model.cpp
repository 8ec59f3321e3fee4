#include "engine/longitudinal/mixed_model.hpp"

#include <utility>

#include "engine/error.hpp"
#include "engine/longitudinal/minimise.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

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
  Weights made{arma::mat(arma::size(moments_), arma::fill::none),
               arma::mat(arma::size(moments_), arma::fill::none)};
  const Index rows = moments_.n_rows;
  const std::array own{ratio(0, 0), ratio(0, 1), ratio(1, 1)};
  const double of_ratio = std::max(own[0] * own[2] - own[1] * own[1], 0.0);
  arma::vec logarithms(rows, arma::fill::none);
  kernels::for_each(
      rows, [=, seen = moments_.memptr(), information = made.information.memptr(),
             spread = made.spread.memptr(), logarithm = logarithms.memptr()](Index at) {
        const double count = seen[at];
        const double sum = seen[rows + at];
        const double squares = seen[2 * rows + at];
        const double of_seen = count * squares > sum * sum ? count * squares - sum * sum : 0;
        const double whole =
            1 + count * own[0] + 2 * sum * own[1] + squares * own[2] + of_seen * of_ratio;
        const double inverse = 1 / whole;
        logarithm[at] = kernels::positive_log(whole);
        information[at] = (count + of_seen * own[2]) * inverse;
        information[rows + at] = (sum - of_seen * own[1]) * inverse;
        information[2 * rows + at] = (squares + of_seen * own[0]) * inverse;
        spread[at] = (own[0] + of_ratio * squares) * inverse;
        spread[rows + at] = (own[1] - of_ratio * sum) * inverse;
        spread[2 * rows + at] = (own[2] + of_ratio * count) * inverse;
      });
  made.log_determinant = arma::accu(logarithms);
  return made;
}

arma::mat MixedModel::Weights::spread_root() const {
  arma::mat root(arma::size(spread), arma::fill::none);
  kernels::for_each(spread.n_rows,
                    [rows = spread.n_rows, from = spread.memptr(), to = root.memptr()](Index at) {
                      const double level = to[at] = std::sqrt(from[at]);
                      const double shared = to[rows + at] = from[rows + at] / (level + 1e-150);
                      const double rest = from[2 * rows + at] - shared * shared;
                      to[2 * rows + at] = std::sqrt(rest > 0 ? rest : 0);
                    });
  return root;
}

arma::mat MixedModel::times(const arma::mat& matrices, const arma::mat& pairs) {
  arma::mat products(arma::size(pairs), arma::fill::none);
  kernels::for_each(pairs.n_rows, [rows = pairs.n_rows, by = matrices.memptr(),
                                   from = pairs.memptr(), to = products.memptr()](Index at) {
    to[at] = by[at] * from[at] + by[rows + at] * from[rows + at];
    to[rows + at] = by[rows + at] * from[at] + by[2 * rows + at] * from[rows + at];
  });
  return products;
}

MixedModel::Fit MixedModel::fit(const Weights& weights, const Sums& sums,
                                const arma::mat& penalty) const {
  arma::mat information = gram_;
  if (!penalty.empty()) information += penalty;
  const arma::mat random = times(weights.spread, sums.own);
  const arma::vec scores =
      sums.fixed - crossed_[0].t() * random.col(0) - crossed_[1].t() * random.col(1);
  // The spreads' Cholesky factors turn their sum into a symmetric product, at half the cost.
  const arma::mat root = weights.spread_root();
  constexpr Index cached_rows = 1024;
  arma::mat weighted;
  for (Index first = 0; first < root.n_rows; first += cached_rows) {
    const Index rows = std::min<Index>(cached_rows, root.n_rows - first);
    weighted.set_size(2 * rows, gram_.n_cols);
    for (Index column = 0; column < weighted.n_cols; ++column) {
      kernels::for_each(rows,
                        [rows, by = root.memptr() + first, stride = root.n_rows,
                         to = weighted.colptr(column), level = crossed_[0].colptr(column) + first,
                         slope = crossed_[1].colptr(column) + first](Index at) {
                          to[at] = level[at] * by[at] + slope[at] * by[stride + at];
                          to[rows + at] = slope[at] * by[2 * stride + at];
                        });
    }
    information -= arma::mat(weighted.t() * weighted);
  }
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

double MixedModel::maximise_restricted(arma::vec& factor) const {
  return minimise(
      [&](const arma::vec& trial) {
        const Weights own = weights(ratio_of(trial));
        return deviance(own, fit(own, sums_), visits_ - static_cast<double>(gram_.n_rows));
      },
      factor, 1e-9);
}

/// The fixed effects cost far more than a trial of the variances, and hardly depend on those; so
/// the two take turns.
double MixedModel::maximise(const Sums& sums, arma::vec& factor, double tolerance) const {
  constexpr Index most_turns = 100;
  double least = INFINITY;
  for (Index turn = 0; turn < most_turns; ++turn) {
    const Weights present = weights(ratio_of(factor));
    const Fit fixed = fit(present, sums);
    const double before = std::exchange(least, deviance(present, fixed, visits_));
    if (!(before - least > tolerance)) break;
    const arma::mat own = left(sums, fixed.effects);
    const double total = squares(sums, fixed.effects, arma::zeros(arma::size(own)));
    least = minimise(
        [&](const arma::vec& trial) {
          const Weights tried = weights(ratio_of(trial));
          const double rest = total - arma::dot(own, times(tried.spread, own));
          return deviance(tried, {{}, {}, std::max(rest, 1e-15 * sums.squares)}, visits_);
        },
        factor, tolerance);
  }
  return least;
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
