#include "engine/resampling/confounding.hpp"

#include <map>

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/resampling/structure.hpp"
#include "engine/scan/kinship.hpp"

namespace winnow {

/// Of the chromosomes, dealt in turn.
struct ConfoundingCheck::Halves {
  std::array<arma::fmat, 2> markers;  ///< projected, and not scaled
  std::array<arma::vec, 2> squares;   ///< each individual's, as they would be before the projection
};

namespace {

/// Standard errors, so that even among many traits none is refused by chance.
constexpr double beyond_chance = 5;

/// X X'y without each individual's own part, and then without y.
arma::vec score_of(const arma::fmat& markers, const arma::vec& squares,
                   const arma::vec& residuals) {
  const arma::fvec scores =
      markers * (markers.t() * arma::conv_to<arma::fvec>::from(residuals)).eval();
  const arma::vec others = arma::conv_to<arma::vec>::from(scores) - squares % residuals;
  return arma::normalise(others - residuals * arma::dot(residuals, others));
}

void compare_variances(const arma::vec& of_calls, const arma::vec& of_trait, const Trait& trait,
                       const ResamplingPlan& plan, Confounding& found) {
  std::map<Index, std::vector<arma::uword>> strata;
  for (Index at = 0; at < trait.rows.size(); ++at)
    strata[plan.stratum(trait.rows[at])].push_back(at);
  double expected = 0;
  double variance = 0;
  for (const auto& entry : strata) {
    const arma::uvec members(entry.second);
    const arma::vec calls = of_calls(members);
    const arma::vec values = of_trait(members);
    expected += arma::mean(calls) * arma::accu(values);
    variance += arma::var(calls) * arma::var(values) * static_cast<double>(members.n_elem - 1);
  }
  const double observed = arma::dot(of_calls, of_trait);
  found.variance_ratio = observed / expected;
  found.follows_calls =
      found.variance_ratio > 1.05 && observed - expected > beyond_chance * std::sqrt(variance);
}

}  // namespace

ConfoundingCheck::ConfoundingCheck(const Genotypes& genotypes, const Trait& trait) {
  const Index wanted = std::clamp<Index>((Index{1} << 23) / trait.rows.size(), 16, 2048);
  const Gathered gathered(genotypes, spread_markers(genotypes, wanted), trait);
  const Design& design = gathered.design();
  const Partition chromosomes(design.genotypes().chromosome_starts);
  std::array<std::vector<Index>, 2> members;
  for (const Index marker : design.usable_in({0, chromosomes.markers()}))
    members[chromosomes.part_of(marker) % 2].push_back(marker);

  const arma::vec shares = arma::clamp(arma::vec(trait.covariates.residual_shares()), 1e-6, 1);
  // Any common factor that keeps them within single precision would do.
  const double typical = std::ranges::max(design.scales());
  auto halves = std::make_shared<Halves>();
  for (const Index half : {0, 1}) {
    arma::fmat& columns = halves->markers[half];
    arma::vec& squares = halves->squares[half];
    columns.set_size(shares.n_elem, members[half].size());
    squares.zeros(shares.n_elem);
    for (Index at = 0; const Index marker : members[half]) {
      const arma::vec column =
          projected_rows(design, {marker, marker + 1}).t() * (typical / design.scales()[marker]);
      std::ranges::copy(column, columns.colptr(at++));
      squares += arma::square(column) / shares;
    }
  }
  halves_ = std::move(halves);
}

Confounding ConfoundingCheck::of(const Trait& trait, const ResamplingPlan& plan) const {
  const auto& [markers, squares] = *halves_;
  const arma::vec residuals = arma::normalise(arma::vec(rooted_residuals(trait)));
  Confounding found;
  compare_variances(squares[0] + squares[1], arma::square(residuals), trait, plan, found);
  if (markers[0].empty() || markers[1].empty()) return found;
  const arma::vec products =
      score_of(markers[0], squares[0], residuals) % score_of(markers[1], squares[1], residuals);
  found.score_correlation = arma::accu(products);
  const double error =
      std::max(arma::norm(products), 1 / std::sqrt(trait.covariates.degrees_of_freedom()));
  found.follows_subpopulations = found.score_correlation > beyond_chance * error;
  return found;
}

}  // namespace winnow
