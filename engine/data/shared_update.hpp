#pragma once

#include "engine/data/design.hpp"

namespace winnow {

/// Subtracts many of a Design's markers from a vector, with no column travelling: each rank takes
/// its own markers, and one message adds the parts. Terms are rounded to 30 bits of a bound on
/// their sum, so the parts add up exactly, to the same bits on any ranks.
class SharedUpdate {
 public:
  /// `columns` holds the Design's markers, for any individuals, who are divided as `samples` says.
  SharedUpdate(const Design& design, ColumnAlgebra& columns, const SampleShard& samples)
      : design_(design), columns_(columns), samples_(samples) {}

  /// Collective over the team. `changes` ascend. The coordinates may be left out.
  void subtract(std::span<const Effect> changes, Residual& residual);

 private:
  void subtract_batch(std::span<const Effect> changes, Residual& residual);

  const Design& design_;
  ColumnAlgebra& columns_;
  const SampleShard& samples_;
  std::vector<ColumnStep> steps_ = std::vector<ColumnStep>(most_rounded_steps);
  std::vector<double> coordinates_;
  RowVector own_part_{{}, 0, true};
  std::vector<double> message_;
};

}  // namespace winnow
