#pragma once

#include <map>
#include <span>
#include <vector>

#include "engine/parallel/job.hpp"

namespace winnow {

/// What one replicate found. It is empty if, and only if, the replicate failed.
using Outcome = std::vector<double>;
/// By replicate.
using Outcomes = std::map<Index, Outcome>;

/// Appends each one's replicate, its size and its numbers.
void flatten(const Outcomes& outcomes, std::vector<double>& numbers);
void unflatten(std::span<const double> numbers, Outcomes& outcomes);

Snapshot save_outcomes(const Outcomes& outcomes);
/// The snapshot may be empty.
Outcomes load_outcomes(const Snapshot& snapshot);

}  // namespace winnow
