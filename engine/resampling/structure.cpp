#include "engine/resampling/structure.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/scan/kinship.hpp"

namespace winnow {
namespace {

/// Columns of length 1, each of which is unlinked to all that come before its `reach`.
struct Probes {
  arma::mat columns;
  std::vector<Index> reaches;
};

/// The most variable of every few, since rare alleles correlate widely by chance.
std::vector<Index> most_variable(const Design& design, Index wanted) {
  const Partition bins =
      Partition::regular(design.norms().size(), divide_up(design.norms().size(), wanted));
  const auto variance = [&](Index marker) {
    return design.norms()[marker] / std::pow(design.scales()[marker], 2);
  };
  std::vector<Index> chosen;
  for (Index bin = 0; bin < bins.size(); ++bin) {
    const std::vector<Index> usable = design.usable_in(bins[bin]);
    if (!usable.empty()) chosen.push_back(std::ranges::max(usable, {}, variance));
  }
  return chosen;
}

arma::uvec best_called(const Design& design) {
  arma::vec calls(design.norms().size());
  for (Index slot = 0; slot < calls.n_elem; ++slot)
    calls[slot] =
        static_cast<double>(design.genotypes().columns->moments(slot, design.rows()).called);
  return arma::find(calls >= 0.9 * calls.max());
}

/// Along a chromosome of a cross, genotypes form a Markov chain, whose innovations are
/// uncorrelated. Means in place of many calls would break the chain.
Probes innovations_of(const arma::mat& markers) {
  constexpr Index memory = 2;
  constexpr Index fewest = 20;  // or else they may all lie in one gene
  std::vector<arma::uword> spaced{0};
  for (arma::uword at = 1; at < markers.n_cols; ++at) {
    if (std::pow(arma::dot(markers.col(at), markers.col(spaced.back())), 2) < 0.5)
      spaced.push_back(at);
  }
  if (spaced.size() < fewest) return {};
  const arma::mat kept = markers.cols(arma::uvec(spaced));
  Probes probes{kept, {0}};
  for (Index at = 1; at < kept.n_cols; ++at) {
    const Index first = at - std::min(at, memory);
    const arma::mat before = arma::orth(kept.cols(first, at - 1));
    const arma::vec rest = kept.col(at) - before * (before.t() * kept.col(at));
    probes.columns.col(at) = arma::norm(rest) > 1e-6 ? arma::vec(arma::normalise(rest)) : 0 * rest;
    probes.reaches.push_back(first);
  }
  return probes;
}

/// What chance gives the unlinked pairs' squared correlations. It follows from each individual's
/// squares, because those with few calls, or in a family that does not segregate, add little to
/// either marker.
double expected_sum(const Probes& probes, const CovariateBasis& covariates) {
  const arma::vec left(covariates.residual_shares());
  arma::vec earlier(left.n_elem, arma::fill::zeros);
  double sum = 0;
  for (Index at = 0, added = 0; at < probes.reaches.size(); ++at) {
    for (; added < probes.reaches[at]; ++added) earlier += arma::square(probes.columns.col(added));
    sum += arma::dot(arma::square(probes.columns.col(at)), earlier);
  }
  return sum * arma::accu(left) / arma::dot(left, left);
}

Structure judge(const Probes& probes, const CovariateBasis& covariates) {
  if (probes.reaches.empty()) return {};
  const auto freedom = static_cast<double>(covariates.degrees_of_freedom());
  const arma::mat squares = arma::square(probes.columns.t() * probes.columns);
  arma::mat unlinked(arma::size(squares), arma::fill::zeros);
  for (Index at = 0; at < squares.n_cols; ++at)
    std::fill_n(unlinked.colptr(at), probes.reaches[at], 1);
  const double pairs = arma::accu(unlinked);
  const double expected = expected_sum(probes, covariates);
  if (pairs == 0 || expected <= 0) return {};

  // Two pairs' squares covary as the product of their members' do, so linkage leaves fewer free
  // pairs.
  arma::mat linkage = (1 - unlinked - unlinked.t()) % arma::clamp(squares - 1 / freedom, 0, 1);
  linkage.diag().ones();
  const double free_pairs = pairs * pairs / arma::accu(unlinked % (linkage * unlinked * linkage));
  // A few markers on the wrong chromosome must not decide. Capped at 9, a chi-square keeps 0.995 of
  // its mean.
  const double inflation =
      arma::accu(arma::clamp(squares, 0, 9 * expected / pairs) % unlinked) / (0.995 * expected);
  return {inflation, boost::math::gamma_q(free_pairs / 2, inflation * free_pairs / 2),
          free_pairs >= 30 && freedom >= 20};
}

}  // namespace

std::vector<Index> spread_markers(const Genotypes& genotypes, Index count) {
  std::vector<Index> markers(std::min(count, genotypes.shard.markers()));
  for (Index at = 0; at < markers.size(); ++at)
    markers[at] = at * genotypes.shard.markers() / markers.size();
  return markers;
}

Structure measure_structure(const Genotypes& genotypes, const Trait& trait) {
  const Index wanted = std::clamp<Index>((Index{1} << 22) / trait.rows.size(), 16, 192);
  const Gathered candidates(genotypes, spread_markers(genotypes, 4 * wanted), trait);
  const std::vector<Index> chosen = most_variable(candidates.design(), wanted);
  if (chosen.empty()) return {};

  const Gathered gathered(candidates.design(), chosen, Gathered::Rows::fitted, 1);
  Probes probes{arma::normalise(projected_rows(gathered.design(), {0, chosen.size()}).t()), {}};
  const Partition chromosomes(gathered.design().genotypes().chromosome_starts);
  for (Index at = 0; at < chosen.size(); ++at)
    probes.reaches.push_back(chromosomes[chromosomes.part_of(at)].first);
  Structure structure = judge(
      chromosomes.size() > 1 ? probes
                             : innovations_of(probes.columns.cols(best_called(gathered.design()))),
      trait.covariates);
  structure.has_chromosomes = chromosomes.size() > 1;
  return structure;
}

}  // namespace winnow
