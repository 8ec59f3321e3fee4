#include "engine/selection/p_value_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/indices.hpp"

namespace winnow {

double log10_p_of_splits(std::vector<double> log10_p, Index splits) {
  constexpr Index twentieth = 20;  // of the splits, at least, must agree
  const double price = splits == 1 ? 1 : 1 + std::log(twentieth);
  std::ranges::sort(log10_p);
  double least = 0;
  for (Index rank = divide_up(splits, twentieth); rank <= log10_p.size(); ++rank) {
    least = std::min(least, log10_p[rank - 1] + std::log10(price * static_cast<double>(splits) /
                                                           static_cast<double>(rank)));
  }
  return least;
}

std::vector<bool> at_most(double level, std::span<const double> log10_p) {
  std::vector<bool> passes;
  for (const double one : log10_p) passes.push_back(one <= std::log10(level));
  return passes;
}

std::vector<double> log10_holm(std::span<const double> log10_p, Index tests) {
  std::vector<Index> order = indices_below(log10_p.size());
  std::ranges::sort(order, {}, [=](Index test) { return log10_p[test]; });
  std::vector<double> adjusted(order.size());
  double largest = -std::numeric_limits<double>::infinity();
  for (Index rank = 0; rank < std::min(tests, order.size()); ++rank) {
    largest = std::max(largest, log10_p[order[rank]] + std::log10(tests - rank));
    adjusted[order[rank]] = std::min(largest, 0.0);
  }
  return adjusted;
}

}  // namespace winnow
