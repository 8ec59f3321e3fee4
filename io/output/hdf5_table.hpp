#pragma once

#include "io/hdf5.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// A group with one dataset for each column, along the axis "row".
class Hdf5Table {
 public:
  Hdf5Table(const Hdf5& parent, const std::string& name) : group_(parent.add_group(name)) {}

  /// Every table appended must have the same columns.
  void append(const Table& table);

 private:
  Hdf5 group_;
  std::vector<Hdf5> datasets_;  ///< the axis, then the columns
  Index rows_ = 0;
};

}  // namespace winnow
