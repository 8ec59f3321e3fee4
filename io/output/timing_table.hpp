#pragma once

#include "engine/parallel/communicator.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// A row for each rank's Ledger. Collective.
Table timing_table(const Communicator& world);

}  // namespace winnow
