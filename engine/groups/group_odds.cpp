#include "engine/groups/group_odds.hpp"

namespace winnow {

GroupOdds::GroupOdds(const GroupProblem& problem, const BetaPrior& prior)
    : layout_(problem.layout), prior_(prior), shared_(prior.odds_of_any(1)) {
  const std::span factors = problem.options.groups.odds;
  if (std::ranges::all_of(factors, [](double factor) { return factor == 1; })) return;
  factors_ = factors;
  for (Index group = 0; group < layout_.groups(); ++group) ++counts_[factors[layout_.label(group)]];
}

/// Of the logarithm of the odds.
double GroupOdds::log_density(double odds, double active) const {
  double sum = (prior_.included + active) * std::log(odds) -
               (prior_.included + prior_.excluded) * std::log1p(odds);
  for (const auto& [factor, count] : counts_) sum -= count * std::log1p(factor * odds);
  return sum;
}

void GroupOdds::draw(Index active_groups, RandomPool& random) {
  const auto active = static_cast<double>(active_groups);
  // Markers that screening took away are groups of one without an effect.
  const auto others = static_cast<double>(
      layout_.groups() - active_groups +
      (layout_.groups() == layout_.columns() ? layout_.design().genotypes().screened_out : 0));
  if (factors_.empty() || prior_.fixed) {
    shared_ = prior_.redraw_odds(shared_, active, others, random.rng());
    return;
  }
  // With factors the beta distribution is not conjugate, so these are Metropolis' steps.
  const double reach =
      2 * std::sqrt(1 / (prior_.included + active) + 1 / (prior_.excluded + others));
  double density = log_density(shared_, active);
  for (Index step = 0; step < 4; ++step) {
    const double proposal = shared_ * std::exp(std::min(reach, 5.0) * random.normal());
    const double other = log_density(proposal, active);
    if (other - density < -random.exponential()) continue;
    shared_ = proposal;
    density = other;
  }
}

}  // namespace winnow
