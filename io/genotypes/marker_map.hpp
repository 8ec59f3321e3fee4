#pragma once

#include "io/checksum.hpp"
#include "io/input/marker_table.hpp"
#include "io/log.hpp"

namespace winnow {

/// A table of marker, chromosome and position.
class MarkerMap {
 public:
  explicit MarkerMap(const std::string& path);

  const InputFile& file() const { return file_; }
  /// In its order.
  const MarkerTable& markers() const { return markers_; }
  /// Finds each by its name, or else by its letters and digits in any case, since R and
  /// spreadsheets alter column names. Where both repeat a name, they pair in their order.
  MarkerTable place(const MarkerTable& markers, const std::string& source, Log& log) const;

 private:
  void require_one_place(std::span<const Index> rows) const;

  InputFile file_;
  MarkerTable markers_;
  std::vector<Index> lines_;
};

}  // namespace winnow
