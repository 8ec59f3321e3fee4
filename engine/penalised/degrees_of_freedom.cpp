#include "engine/penalised/degrees_of_freedom.hpp"

#include <algorithm>

namespace winnow {

double DegreesOfFreedom::of(PenalisedSolver& solver, bool is_exact) {
  const Penalty penalty = solver.penalty().times(1 / loss_.mean_curvature());
  if (penalty.ridge > 0 && is_exact) {
    active_.clear();
    std::ranges::transform(solver.effects(0), std::back_inserter(active_), &Effect::marker);
    whole_.update(regressors_, active_, penalty.ridge, penalty.rows == 0);
    return whole_.share_of(penalty.ridge);
  }
  double total = 0;
  solver.for_each_active([&](std::span<const Index> columns, std::span<const double> effects) {
    total += of_group(penalty, columns, effects, is_exact);
  });
  return total;
}

/// A length has no curvature along its vector, and that of a ridge across it. Linkage between
/// groups is left out, which counts too many; the sum is exact for the lasso of one trait.
double DegreesOfFreedom::of_group(const Penalty& penalty, std::span<const Index> columns,
                                  std::span<const double> effects, bool is_exact) {
  const double across_group = penalty.of_group(columns.size()) / length(effects);
  double row_lengths = 0;
  active_.clear();
  for (Index at = 0; at < columns.size(); ++at) {
    const double own = length(effects.subspan(at * penalty.responses, penalty.responses));
    row_lengths += own;
    if (own > 0) active_.push_back(columns[at]);
  }
  const auto count = static_cast<double>(active_.size());
  const double across_rows = across_group + penalty.rows * count / row_lengths;
  const auto others = static_cast<double>(penalty.responses - 1);
  if (active_.size() == 1 || !is_exact) {
    const double norm = regressors_.norms()[active_[0]];
    return 1 + (count - 1) * norm / (norm + across_group) +
           others * count * norm / (norm + across_rows);
  }
  Spectrum& spectrum = of_groups_[columns[0]];
  spectrum.update(regressors_, active_, across_group, penalty.rows == 0);
  return spectrum.share_of(across_group) + across_group / (spectrum.typical() + across_group) +
         others * spectrum.share_of(across_rows);
}

}  // namespace winnow
