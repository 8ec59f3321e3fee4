#pragma once

#include "engine/data/visits.hpp"
#include "io/input/sample_table.hpp"

namespace winnow {

/// Where a table has its times: in the column that `--time` names, or else in the headers, after
/// that text or after any if it is "header".
class VisitColumns {
 public:
  VisitColumns(const SampleTable& table, const std::string& time);

  /// The columns of a long table but the time, or what precedes the times in a wide one's headers.
  std::vector<std::string> traits() const;
  bool is_wide() const { return !time_column_; }
  std::string time_name() const { return time_column_ ? table_.names()[*time_column_] : "time"; }

  /// For each genotyped individual, without a range. Appends each visit's row to `rows`.
  Visits read(const std::string& trait, std::vector<Index>& rows) const;

 private:
  struct Timed {
    std::string trait;
    double time;
    Index column;
  };

  const SampleTable& table_;
  std::optional<Index> time_column_;
  std::vector<Timed> headers_;
};

/// Sets the range to that of these individuals. Throws an InputError if it is empty.
void set_time_range(Visits& visits, std::span<const Index> individuals, const std::string& path);

}  // namespace winnow
