#pragma once

#include <functional>

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

/// Tests every marker of a Design alone, for traits that share its individuals.
class MarkerScan {
 public:
  /// Takes a trait, a marker and its test. Threads call it side by side.
  using Sink = std::function<void(Index, Index, const Test&)>;

  virtual ~MarkerScan() = default;

  /// Tests the usable markers from `first` on, for a moment's work, and returns where it stopped.
  /// Collective over the team, on one of whose ranks each test reaches the sink.
  virtual Index test_from(Index first, const Sink& sink) = 0;
};

struct ScanTask {
  const Design& design;
  std::span<const Trait> traits;
  Index threads;
};

/// By least squares, with a missing call at the marker's mean.
std::unique_ptr<MarkerScan> linear_scan(const ScanTask& task);
/// By logistic regression, on the individuals with a call.
std::unique_ptr<MarkerScan> logistic_scan(const ScanTask& task);

inline constexpr Index most_related_individuals = 10'000;
/// In a mixed model whose kinship comes from the other chromosomes.
std::unique_ptr<MarkerScan> mixed_scan(const ScanTask& task);

}  // namespace winnow
