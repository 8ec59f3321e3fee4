#include "engine/parallel/outcomes.hpp"

namespace winnow {

void flatten(const Outcomes& outcomes, std::vector<double>& numbers) {
  for (const auto& [replicate, outcome] : outcomes) {
    numbers.insert(numbers.end(),
                   {static_cast<double>(replicate), static_cast<double>(outcome.size())});
    numbers.append_range(outcome);
  }
}

void unflatten(std::span<const double> numbers, Outcomes& outcomes) {
  while (!numbers.empty()) {
    const std::span own = numbers.subspan(2, static_cast<Index>(numbers[1]));
    outcomes[static_cast<Index>(numbers[0])].assign_range(own);
    numbers = numbers.subspan(2 + own.size());
  }
}

Snapshot save_outcomes(const Outcomes& outcomes) {
  Snapshot snapshot;
  flatten(outcomes, snapshot["outcomes"]);
  return snapshot;
}

Outcomes load_outcomes(const Snapshot& snapshot) {
  Outcomes outcomes;
  if (!snapshot.empty()) unflatten(snapshot.at("outcomes"), outcomes);
  return outcomes;
}

}  // namespace winnow
