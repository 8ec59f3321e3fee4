#include "engine/scan/logistic_test.hpp"

#include <algorithm>
#include <numbers>

#include "engine/summaries/p_values.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

LogisticTester::LogisticTester(const Trait& trait, const RowSet& rows, Index columns)
    : regression_(trait, rows, columns),
      columns_(columns),
      members_(regression_.counts().begin(), regression_.counts().end()),
      null_(fit_covariates(regression_, trait)) {}

void LogisticTester::set_marker(Index column, const Design& design, Index slot) {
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
