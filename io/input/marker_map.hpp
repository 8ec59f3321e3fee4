#pragma once

#include <unordered_map>

#include "io/checksum.hpp"
#include "io/input/marker_table.hpp"

namespace winnow {

/// A table of marker, chromosome and position.
class MarkerMap {
 public:
  /// No map: every marker is unplaced.
  MarkerMap() = default;
  explicit MarkerMap(const std::string& path);

  std::uint64_t checksum() const { return checksum_; }
  /// With an empty chromosome if the map lacks it.
  Marker locate(const std::string& name) const;

 private:
  struct Locus {
    std::string chromosome;
    double position;
  };
  std::unordered_map<std::string, Locus> loci_;
  std::uint64_t checksum_ = 0;
};

}  // namespace winnow
