#include "engine/resampling/null_distribution.hpp"

#include <algorithm>

namespace winnow {
namespace {

std::vector<double> entries(std::span<const Outcome> outcomes, Index entry) {
  std::vector<double> values(outcomes.size());
  std::ranges::transform(outcomes, values.begin(), [=](const Outcome& outcome) {
    return outcome.empty() || std::isnan(outcome[entry]) ? NullDistribution::failure
                                                         : outcome[entry];
  });
  return values;
}

}  // namespace

NullDistribution::NullDistribution(std::vector<double> maxima)
    : maxima_(std::move(maxima)), falling_(maxima_) {
  std::ranges::sort(falling_, std::greater{});
}

NullDistribution::NullDistribution(std::span<const Outcome> outcomes, Index entry)
    : NullDistribution(entries(outcomes, entry)) {}

/// Rounding must not break a tie.
Index NullDistribution::reaching(double statistic) const {
  return std::ranges::upper_bound(falling_, statistic * (1 - 1e-10), std::greater{}) -
         falling_.begin();
}

double NullDistribution::adjusted_p(double statistic) const {
  if (std::isnan(statistic)) return NAN;
  return static_cast<double>(1 + reaching(statistic)) / static_cast<double>(falling_.size() + 1);
}

}  // namespace winnow
