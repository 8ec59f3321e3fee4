#include "engine/scan/kinship.hpp"

#include <boost/math/tools/minima.hpp>

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/epistasis/pair_moments.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {

arma::mat projected_rows(const Design& design, MarkerRange markers) {
  const auto algebra = design.genotypes().columns->algebra(design.rows(), design.means(), 1);
  const std::span rows = design.rows().rows();
  arma::mat columns(rows.size(), markers.size());
  RowVector stored;
  for (Index at = 0; at < markers.size(); ++at) {
    standardised(design, *algebra, markers.first + at, stored);
    std::ranges::transform(rows, columns.colptr(at), [&](Index row) { return stored.values[row]; });
    design.covariates().project_out({columns.colptr(at), rows.size()});
    design.covariates().root({columns.colptr(at), rows.size()});
  }

  return columns.t();
}

/// Ranks and threads take strips of the upper triangle, whose sums do not depend on who forms them.
arma::mat kinship_of(const Design& design, Index threads) {
  const Communicator& team = design.shard().team();
  const Index individuals = design.rows().size();
  const Partition strips = Partition::regular(individuals, 256);
  std::vector<arma::mat> sums(strips.size());
  for (Index strip = team.rank(); strip < sums.size(); strip += team.size()) {
    sums[strip].zeros(strips[strip].last, strips[strip].size());
  }
  const std::vector<Index> usable = design.usable_in({0, design.shard().markers()});
  for (Index first = 0; first < usable.size(); first += kinship_batch) {
    const Index count = std::min(kinship_batch, usable.size() - first);
    const Gathered batch(design, {&usable[first], count}, Gathered::Rows::fitted, 1);
    arma::mat rows = projected_rows(batch.design(), {0, count});
    rows.each_col() /=
        arma::clamp(arma::vec(batch.design().scales().data(), count), 1e-300, INFINITY);
    in_parallel(threads, [&](Index thread) {
      for (Index strip = thread * team.size() + team.rank(); strip < sums.size();
           strip += threads * team.size()) {
        const MarkerRange range = strips[strip];
        sums[strip] += rows.head_cols(range.last).t() * rows.cols(range.first, range.last - 1);
      }
    });
  }
  arma::mat kinship(individuals, individuals, arma::fill::zeros);
  for (Index strip = team.rank(); strip < sums.size(); strip += team.size()) {
    kinship(0, strips[strip].first, arma::size(sums[strip])) = sums[strip];
  }
  team.sum({kinship.memptr(), kinship.n_elem});
  kinship = arma::symmatu(kinship);
  return kinship;
}

Kinship::Kinship(const arma::mat& sums) {
  arma::eig_sym(eigenvalues, eigenvectors, sums);
  eigenvalues = arma::clamp(eigenvalues / arma::mean(eigenvalues), 0, INFINITY);
}

arma::vec Kinship::precisions(std::span<const double> rooted, Index df) const {
  const arma::vec squares =
      arma::square(eigenvectors.t() * arma::vec(rooted.data(), rooted.size()));
  const auto at = [this](double exponent) -> arma::vec {
    return 1 / (1 + std::pow(10, exponent) * eigenvalues);
  };
  const auto deviance = [&](double exponent) {
    const arma::vec inverses = at(exponent);
    return static_cast<double>(df) * std::log(arma::dot(inverses, squares)) -
           arma::accu(arma::log(inverses));
  };
  const arma::vec exponents = arma::regspace(-5, 0.25, 5);
  const double nearest = exponents[arma::vec(exponents).transform(deviance).index_min()];
  return at(
      boost::math::tools::brent_find_minima(deviance, nearest - 0.25, nearest + 0.25, 26).first);
}

arma::mat Kinship::times(const arma::vec& factors, const arma::mat& columns) const {
  arma::mat rotated = eigenvectors.t() * columns;
  rotated.each_col() %= factors;
  return eigenvectors * rotated;
}

}  // namespace winnow
