#include "engine/summaries/fdr.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/tile.hpp"

namespace winnow {

std::vector<double> bayesian_q_values(std::span<const double> probabilities) {
  std::vector<Index> order;
  for (Index item = 0; item < probabilities.size(); ++item) {
    if (!std::isnan(probabilities[item])) order.push_back(item);
  }
  std::ranges::sort(order, std::greater{}, [&](Index item) { return probabilities[item]; });
  std::vector<double> q_values(probabilities.size(), NAN);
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

Index bayesian_discoveries(std::span<const double> probabilities, double rate) {
  return std::ranges::count_if(bayesian_q_values(probabilities),
                               [=](double q_value) { return q_value <= rate; });
}

}  // namespace winnow
