#include "engine/resampling/shuffler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "engine/random.hpp"
#include "kernels/dense.hpp"

namespace winnow {

namespace {

/// By stored row. Up to ten bands of about equal size, which keep equal risks together.
std::vector<Index> bands_of_risk(const Trait& trait, Index stored_rows) {
  std::vector<float> risks(trait.rows.size());
  for (Index at = 0; at < risks.size(); ++at) {
    risks[at] = static_cast<float>(
        std::round(1e6 * (trait.observed[at] - trait.response.scale * trait.response.values[at])));
  }
  std::vector<float> sorted = risks;
  std::ranges::sort(sorted);
  const Index count = std::clamp<Index>(risks.size() / 20, 1, 10);
  std::vector<Index> bands(stored_rows);
  for (Index at = 0; at < risks.size(); ++at) {
    const auto [first, last] = std::ranges::equal_range(sorted, risks[at]);
    const Index middle = first - sorted.begin() + (last - first) / 2;
    bands[trait.rows[at]] = middle * count / risks.size();
  }
  return bands;
}

}  // namespace

Shuffler::Shuffler(const ResamplingPlan& plan, const Trait& trait, Index stored_rows)
    : Shuffler(plan, trait.rows, stored_rows) {
  if (!trait.is_binary || !plan.stratum_of.empty() || trait.covariates.names().empty()) return;
  *this = {{.seed = plan.seed, .stratum_of = bands_of_risk(trait, stored_rows)},
           trait.rows,
           stored_rows};
}

Shuffler::Shuffler(const ResamplingPlan& plan, std::span<const Index> rows, Index stored_rows)
    : seed_(plan.seed), rows_(rows), individual_of_(stored_rows, absent) {
  for (Index individual = 0; individual < rows.size(); ++individual)
    individual_of_[rows[individual]] = individual;
  for (Index row = 0; row < stored_rows; ++row) {
    strata_.resize(std::max(strata_.size(), plan.stratum(row) + 1));
    strata_[plan.stratum(row)].push_back(row);
  }
}

std::vector<Index> Shuffler::order(Index replicate) const {
  std::vector<double> uniforms(individual_of_.size());
  Rng(seed_, Stream::permutation, replicate).fill_uniform(uniforms);
  std::vector<Index> source(uniforms.size());
  for (const std::vector<Index>& stratum : strata_) {
    for (Index at = 0; at < stratum.size(); ++at) {  // Fisher and Yates, from the inside out
      const Index row = stratum[at];
      const auto place = static_cast<std::int64_t>(uniforms[row] * static_cast<double>(at + 1));
      const Index other = stratum[std::min<Index>(place, at)];
      source[row] = source[other];
      source[other] = row;
    }
  }
  // Following a cycle past the absent rows leaves a uniform permutation of the others.
  std::vector<Index> order(rows_.size());
  for (Index individual = 0; individual < order.size(); ++individual) {
    Index row = source[rows_[individual]];
    while (individual_of_[row] == absent) row = source[row];
    order[individual] = individual_of_[row];
  }
  return order;
}

double Shuffler::log10_permutations() const {
  double total = 0;
  for (const std::vector<Index>& stratum : strata_) {
    const auto size =
        std::ranges::count_if(stratum, [this](Index row) { return individual_of_[row] != absent; });
    total += std::lgamma(static_cast<double>(size) + 1) / std::numbers::ln10;
  }
  return total;
}

std::vector<double> rooted_residuals(const Trait& trait) {
  std::vector<double> rooted = trait.response.values;
  trait.covariates.root(rooted);
  return rooted;
}

std::vector<double> shuffle_residuals(const CovariateBasis& covariates,
                                      std::span<const double> rooted,
                                      std::span<const Index> order) {
  std::vector<double> values = among(rooted, order);
  covariates.unroot(values);
  covariates.project_out(values);
  covariates.root(values);
  if (kernels::dot(values, values.data()) <= 1e-18 * kernels::dot(rooted, rooted.data())) return {};
  return values;
}

Trait with_residuals(Trait trait, std::vector<double> rooted) {
  if (rooted.empty())
    throw InputError("trait '{}': the covariates determine its permuted values", trait.name);
  trait.covariates.unroot(rooted);
  // Projecting again has shrunk them, which a prior in the trait's units would notice.
  const double stretch =
      std::sqrt(trait.covariates.squares(trait.response.values) / trait.covariates.squares(rooted));
  kernels::add_scaled(-trait.response.scale, trait.response.values.data(), trait.observed);
  kernels::add_scaled(trait.response.scale * stretch, rooted.data(), trait.observed);
  trait.response = Response::standardise(trait.observed, trait.covariates);
  return trait;
}

Trait with_records_of(Trait trait, std::span<const Index> order) {
  trait.covariates.reorder(order);
  trait.response.values = among(trait.response.values, order);
  trait.observed = among(trait.observed, order);
  for (RandomFactor& factor : trait.random_factors) factor.level_of = among(factor.level_of, order);
  trait.visits = trait.visits.of(order);
  const std::vector<Index> missing = std::exchange(trait.missing, {});
  for (Index at = 0; at < order.size() && !missing.empty(); ++at) {
    if (std::ranges::binary_search(missing, order[at])) trait.missing.push_back(at);
  }
  return trait;
}

}  // namespace winnow
