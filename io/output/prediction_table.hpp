#pragma once

#include "engine/prediction/terms.hpp"
#include "io/input/individuals.hpp"
#include "io/log.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// The column "id", and "family" too where ids repeat. `individual` gives a row's place in the
/// roster.
std::vector<Table::Column> id_columns(const Roster& roster,
                                      const std::function<Index(Index)>& individual);

/// One trait's predictions. Each vector has an entry for each of `individuals`, or `sds` none.
struct Predictions {
  const Roster& roster;
  std::span<const Index> individuals;
  std::string_view trait;
  std::vector<double> genetic_values;
  std::vector<double> sds;
  std::vector<double> call_rates;
  Baseline baseline;
  bool is_logistic;  ///< then a prediction is a probability

  /// The rows that have a call, the largest genetic value first.
  std::vector<Index> ranked() const;
  /// Refers to this. An individual without a call has no values.
  Table table() const;
  void log_extremes(Log& log) const;
  /// Says who was predicted without which covariate, or from few calls.
  void log_gaps(Log& log) const;
};

}  // namespace winnow
