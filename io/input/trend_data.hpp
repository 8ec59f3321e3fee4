#pragma once

#include "engine/longitudinal/trend.hpp"
#include "io/input/input_options.hpp"
#include "io/input/sample_table.hpp"

namespace winnow {

/// The visits that `winnow trend` fits: those with a time, a value and every covariate, which may
/// change between them.
struct TrendData {
  /// The options' covariates are the linear ones.
  TrendData(const InputOptions& options, std::span<const std::string> varying,
            std::span<const std::string> smooth, Log& log);

  SampleTable table;
  std::string trait;
  Visits visits;
  std::vector<Index> individuals;  ///< of each visit, in the table's roster
  TrendColumns columns;
};

}  // namespace winnow
