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
  /// By its name, or else by its letters and digits in any case, since R and spreadsheets alter
  /// column names. With an empty chromosome if that finds none, or several.
  Marker locate(const std::string& name) const;

 private:
  struct Locus {
    std::string chromosome;
    double position;
  };
  std::unordered_map<std::string, Locus> loci_;
  std::unordered_multimap<std::string, Locus> by_letters_;
  std::uint64_t checksum_ = 0;
};

}  // namespace winnow
