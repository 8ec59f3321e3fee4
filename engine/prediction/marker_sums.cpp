#include "engine/prediction/marker_sums.hpp"

namespace winnow {
namespace {

/// For hard calls. Real values may pass it, as they are summed in doubles.
double bound_of(std::span<const MarkerWeight> weights) {
  double bound = 0;
  for (const auto& [mean, effect] : weights) bound += std::abs(effect) * (1 + std::abs(mean - 1));
  return bound;
}

}  // namespace

MarkerSums::MarkerSums(Index rows, std::span<const MarkerWeight> weights)
    : rows_(RowSet::all(rows)),
      finest_unit_(rounding_unit(bound_of(weights)) * 0x1p-16),
      sums_(rows_.zeros()) {}

void MarkerSums::add(const Columns& columns, std::span<const MarkerWeight> weights) {
  const auto algebra = columns.algebra(rows_, {}, 1);
  std::vector<ColumnStep> steps;
  for (Index first = 0; first < weights.size(); first += most_rounded_steps) {
    const std::span batch =
        weights.subspan(first, std::min(most_rounded_steps, weights.size() - first));
    steps.clear();
    for (const auto& [mean, effect] : batch)
      steps.push_back({{first + steps.size(), nullptr, mean}, -effect});
    algebra->subtract_rounded(steps, std::max(rounding_unit(bound_of(batch)), finest_unit_), sums_);
  }
}

std::vector<double> MarkerSums::values() const {
  return {sums_.values.data(), sums_.values.data() + rows_.size()};
}

}  // namespace winnow
