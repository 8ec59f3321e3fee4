#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/checksum.hpp"
#include "io/log.hpp"

namespace winnow {

/// What `--group-priors` says, by group. Each list is empty if the table has no such column.
struct GroupPriors {
  GroupPriors() = default;
  /// Adds the table to `files`.
  GroupPriors(const std::string& path, std::span<const std::string> groups,
              std::vector<InputFile>& files, Log& log);

  std::vector<double> weights;
  std::vector<double> odds;
};

}  // namespace winnow
