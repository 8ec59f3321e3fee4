#include "engine/summaries/fdr.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/tile.hpp"

namespace winnow {

std::vector<double> bayesian_q_values(std::span<const double> probabilities) {
  std::vector<Index> order(probabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](Index item) { return probabilities[item]; });
  std::vector<double> q_values(order.size());
  double expected_false = 0;
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    const double probability = probabilities[order[first]];
    for (++last; last < order.size() && probabilities[order[last]] == probability;) ++last;
    expected_false += (1 - probability) * static_cast<double>(last - first);
    for (Index at = first; at < last; ++at) {
      q_values[order[at]] = expected_false / static_cast<double>(last);
    }
  }
  return q_values;
}

}  // namespace winnow
