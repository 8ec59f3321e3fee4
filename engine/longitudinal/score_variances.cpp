#include "engine/longitudinal/score_variances.hpp"

#include "engine/summaries/p_values.hpp"

namespace winnow {
namespace {

/// Runs of individuals in the order of time, which never part equal times.
std::vector<arma::uvec> strata_of(const arma::vec& times) {
  const arma::uvec order = arma::stable_sort_index(times);
  const Index least = std::max<Index>(20, order.n_elem / 12);
  std::vector<arma::uvec> strata;
  Index first = 0;
  for (Index next = least; next + least <= order.n_elem; ++next) {
    if (next < first + least || times[order[next]] < times[order[next - 1]] + 1e-9) continue;
    strata.emplace_back(order.subvec(first, next - 1));
    first = next;
  }
  strata.emplace_back(order.tail(order.n_elem - first));
  return strata;
}

/// Of the summed products 00, 01 and 11 of normal pairs with these `variances`, by Isserlis' rule.
arma::mat33 covariance_of_products(const arma::mat& variances) {
  const arma::mat33 sums = variances.t() * variances;
  return {{2 * sums(0, 0), 2 * sums(0, 1), 2 * sums(1, 1)},
          {2 * sums(0, 1), sums(0, 2) + sums(1, 1), 2 * sums(1, 2)},
          {2 * sums(1, 1), 2 * sums(1, 2), 2 * sums(2, 2)}};
}

arma::mat22 lower_root(const arma::mat22& matrix) {
  const double floor = 1e-10 * std::abs(arma::trace(matrix)) + 1e-100;
  const double first = std::sqrt(std::max(matrix(0, 0), floor));
  const double shared = matrix(1, 0) / first;
  return {{first, 0}, {shared, std::sqrt(std::max(matrix(1, 1) - shared * shared, floor))}};
}

}  // namespace

arma::mat22 rescaling(const arma::mat22& from, const arma::mat22& to) {
  return lower_root(to) * inverse_of_lower(lower_root(from));
}

arma::mat observed_score_variances(const arma::mat& scores, const arma::mat& information,
                                   const arma::mat& expected, const arma::vec& mean_times) {
  const std::vector<arma::uvec> strata = strata_of(mean_times);
  if (strata.size() == 1) return {};
  const arma::mat products = arma::join_rows(
      arma::square(scores.col(0)), scores.col(0) % scores.col(1), arma::square(scores.col(1)));
  arma::mat variances(arma::size(information));
  double misfit = 0;
  for (const arma::uvec& stratum : strata) {
    const arma::rowvec by_model = arma::sum(expected.rows(stratum));
    const arma::rowvec observed = arma::sum(products.rows(stratum));
    const arma::rowvec excess = observed - by_model;
    misfit +=
        arma::dot(excess * arma::pinv(covariance_of_products(expected.rows(stratum))), excess);
    const arma::mat22 factor =
        rescaling(symmetric(by_model.memptr()), symmetric(observed.memptr()));
    for (const Index at : stratum) {
      const arma::rowvec3 entries = information.row(at);
      const arma::mat22 own = factor * symmetric(entries.memptr()) * factor.t();
      variances.row(at) = {own(0, 0), own(0, 1), own(1, 1)};
    }
  }
  const bool is_refuted = log10_p_of_chi_square(std::max(misfit, 0.0), 3 * strata.size()) < -2;
  return is_refuted ? variances : arma::mat{};
}

}  // namespace winnow
