#include "engine/summaries/diagnostics.hpp"

#include <armadillo>
#include <bit>

#include <boost/math/distributions/normal.hpp>

namespace winnow {
namespace {

/// Chains are columns throughout.
arma::mat split(const arma::mat& chains) {
  const Index half = chains.n_rows / 2;
  return arma::join_rows(chains.head_rows(half), chains.tail_rows(half));
}

/// Replaces values by the normal scores of their ranks; ties share their mean rank.
arma::mat rank_normalise(const arma::mat& chains) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::normal_distribution<double, Policy> normal;
  const arma::uvec order = arma::sort_index(arma::vectorise(chains));
  arma::mat scores(arma::size(chains));
  for (Index first = 0, last = 0; first < order.n_elem; first = last) {
    while (last < order.n_elem && chains[order[last]] == chains[order[first]]) ++last;
    const double rank = static_cast<double>(first + last + 1) / 2;
    const double score =
        quantile(normal, (rank - 0.375) / (static_cast<double>(order.n_elem) + 0.25));
    for (Index at = first; at < last; ++at) scores[order[at]] = score;
  }
  return scores;
}

struct Variances {
  double within;
  double total;

  explicit Variances(const arma::mat& chains) : within(arma::mean(arma::var(chains).as_col())) {
    const auto length = static_cast<double>(chains.n_rows);
    total = within * (length - 1) / length + arma::var(arma::mean(chains).as_col());
  }
  double rhat() const { return std::sqrt(total / within); }
};

/// Averaged over chains, with the divisor n at every lag.
arma::vec autocovariances(const arma::mat& chains) {
  const arma::cx_mat spectra =
      arma::fft(chains.each_row() - arma::mean(chains), std::bit_ceil(2 * chains.n_rows));
  const arma::vec power =
      arma::mean(arma::square(arma::real(spectra)) + arma::square(arma::imag(spectra)), 1);
  const arma::vec sums = arma::real(arma::fft(power));
  return sums.head(chains.n_rows) / static_cast<double>(power.n_elem * chains.n_rows);
}

/// By Geyer's initial monotone sequence of sums of two autocorrelations.
double effective_size(const arma::mat& chains) {
  const Variances variances(chains);
  arma::vec correlations = 1 - (variances.within - autocovariances(chains)) / variances.total;
  correlations[0] = 1;
  double time = -1;
  double least_pair = arma::datum::inf;
  Index lag = 0;
  for (; lag + 4 < chains.n_rows && correlations[lag] + correlations[lag + 1] > 0; lag += 2) {
    least_pair = std::min(least_pair, correlations[lag] + correlations[lag + 1]);
    time += 2 * least_pair;
  }
  time += std::max(correlations[lag], 0.0);
  const auto draws = static_cast<double>(chains.n_elem);
  return draws / std::max(time, 1 / std::log10(draws));
}

}  // namespace

DrawSummary summarise_draws(std::span<const double> draws, Index chains) {
  const arma::mat all(draws.data(), draws.size() / chains, chains);
  const arma::vec bounds = arma::quantile(all.as_col(), arma::vec{0.025, 0.975});
  DrawSummary summary{.mean = arma::mean(all.as_col()),
                      .sd = arma::stddev(all.as_col()),
                      .lower = bounds[0],
                      .upper = bounds[1],
                      .rhat = arma::datum::nan,
                      .ess = arma::datum::nan};
  if (all.n_rows < 4 || all.min() == all.max()) return summary;
  const arma::mat halves = split(all);
  const arma::mat bulk = rank_normalise(halves);
  const arma::mat folded = rank_normalise(arma::abs(halves - arma::median(halves.as_col())));
  summary.rhat = std::fmax(Variances(bulk).rhat(), Variances(folded).rhat());
  summary.ess = effective_size(bulk);
  return summary;
}

}  // namespace winnow
