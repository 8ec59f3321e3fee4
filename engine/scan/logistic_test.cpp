#include "engine/scan/logistic_test.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "engine/summaries/p_values.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

namespace {

constexpr Index calls = 3;

}  // namespace

LogisticTester::LogisticTester(const Trait& trait, const Design& design, Index columns)
    : strata_(columns == 1 && design.genotypes().columns->holds_calls() ? strata_of(trait, design)
                                                                        : std::vector<Stratum>{}),
      columns_(columns),
      regression_(regression_for(trait, design)),
      members_(regression_.counts().begin(), regression_.counts().end()),
      null_(fit_covariates(regression_, trait)) {}

std::vector<LogisticTester::Stratum> LogisticTester::strata_of(const Trait& trait,
                                                               const Design& design) {
  constexpr Index most = 64;
  std::map<std::vector<double>, std::vector<Index>> members;
  for (Index at = 0; at < trait.rows.size(); ++at) {
    std::vector<double> key{trait.observed[at]};
    for (Index column = 1; column < trait.covariates.columns(); ++column) {
      key.push_back(std::round(1e12 * trait.covariates.direction(column)[at]));
    }
    members[key].push_back(at);
    if (members.size() > most) return {};
  }
  std::vector<Stratum> strata;
  for (auto& [key, individuals] : members) {
    const Index example = individuals[0];
    for (Index& individual : individuals) individual = trait.rows[individual];
    strata.push_back({example, RowSet(std::move(individuals), design.genotypes().columns->rows())});
  }
  return strata;
}

LogisticRegression LogisticTester::regression_for(const Trait& trait, const Design& design) const {
  if (strata_.empty()) return {trait, design.rows(), columns_};
  std::vector<Index> examples;
  for (const Stratum& stratum : strata_) examples.insert(examples.end(), calls, stratum.example);
  LogisticRegression regression(trait, RowSet::all(examples.size()), columns_, examples);
  for (Index row = 0; row < examples.size(); ++row) {
    regression.counts()[row] =
        row % calls == 0 ? static_cast<double>(strata_[row / calls].rows.size()) : 0;
  }
  return regression;
}

void LogisticTester::count_calls(const Design& design, Index slot) {
  for (Index row = 0; const Stratum& stratum : strata_) {
    const ColumnMoments moments = design.genotypes().columns->moments(slot, stratum.rows);
    const auto called = static_cast<double>(moments.called);
    const double sum = std::round(moments.mean * called);
    const double twos = std::round((moments.squared_deviations + moments.mean * sum - sum) / 2);
    for (const double count : {called - sum + twos, sum - 2 * twos, twos}) {
      column(0)[row] = count > 0 ? (static_cast<double>(row % calls) - design.means()[slot]) *
                                       design.scales()[slot]
                                 : 0;
      regression_.counts()[row++] = count;
    }
  }
}

void LogisticTester::set_marker(Index column, const Design& design, Index slot) {
  if (!strata_.empty()) return count_calls(design, slot);
  const std::span values = this->column(column);
  const std::span counts = regression_.counts();
  if (column == 0) std::ranges::copy(members_, counts.begin());
  design.genotypes().columns->expand(slot, values.data());
  kernels::for_each(values.size(),
                    [=, mean = design.means()[slot], scale = design.scales()[slot]](Index row) {
                      counts[row] = std::isnan(values[row]) ? 0 : counts[row];
                      values[row] = counts[row] == 0 ? 0 : (values[row] - mean) * scale;
                    });
}

void LogisticTester::set_product() {
  std::ranges::transform(column(0), column(1), column(columns_ - 1).begin(), std::multiplies{});
}

Test LogisticTester::test_last() {
  const double individuals = kernels::sum(regression_.counts());
  LogisticFit without = null_;
  if (columns_ > 1 || individuals < kernels::sum(members_)) {
    without.coefficients.resize(regression_.covariates() + columns_ - 1);
    without = regression_.fit(without.coefficients);
  }
  without.coefficients.push_back(0);
  LogisticFit with = regression_.fit(without.coefficients);
  if (with.is_aliased || without.log_likelihood > -1e-3) return {.individuals = individuals};
  const double lod =
      std::max(with.log_likelihood - without.log_likelihood, 0.0) / std::numbers::ln10;
  double z = with.coefficients.back() / with.standard_error;
  // Near separation, Wald's statistic falls as the evidence grows (Hauck and Donner).
  const double likelihood_ratio = 2 * std::numbers::ln10 * lod;
  const bool is_firth =
      with.is_unbounded || (likelihood_ratio > 30 && z * z < likelihood_ratio / 2);
  if (is_firth) {
    without = regression_.fit_penalised(std::vector<double>(without.coefficients.size()), 1);
    with = regression_.fit_penalised(without.coefficients, 0);
    z = std::sqrt(2 * std::max(with.log_likelihood - without.log_likelihood, 0.0));
  }
  return {with.coefficients.back(), with.standard_error, lod,
          log10_p_of_z(z),          individuals,         is_firth ? 1.0 : 0.0};
}

}  // namespace winnow
