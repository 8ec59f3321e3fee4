#pragma once

#include "io/checksum.hpp"
#include "io/input/marker_table.hpp"
#include "io/log.hpp"

namespace winnow {

/// Disjoint groups of the markers in map order, as `--groups` gives them. A marker that no group
/// holds is one by itself, under its own name.
struct MarkerGroups {
  /// No groups.
  MarkerGroups() = default;
  /// `source` is "chr", or a table of markers and groups or of intervals, which is added to
  /// `files`.
  MarkerGroups(const std::string& source, const MarkerTable& markers, const MapOrder& order,
               std::vector<InputFile>& files, Log& log);

  std::vector<std::string> names;  ///< as they first appear in map order
  std::vector<Index> group_of;
};

}  // namespace winnow
