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

/// Columns `id trait genetic_value prediction`, which refer to the arguments.
Table prediction_table(const Roster& roster, std::span<const Index> individuals,
                       std::string_view trait, const Table::Real& genetic_value,
                       const Baseline& baseline);

/// Says who was predicted without which covariate.
void log_gaps(std::string_view trait, const Baseline& baseline, Log& log);

}  // namespace winnow
