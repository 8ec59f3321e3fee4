#pragma once

#include <map>
#include <memory>

#include "io/hdf5.hpp"

namespace winnow {

/// Consecutive rows of one of a result's tables, read as they are asked for.
class StoredRows {
 public:
  StoredRows() = default;
  /// None if the result lacks the table.
  StoredRows(const Hdf5& result, const std::string& table);

  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool has(const std::string& column) const {
    return size_ > 0 && !column.empty() && source_->group.has_child(column);
  }
  bool holds_text(const std::string& column) const { return dataset(column).holds_text(); }
  /// The first of them that it has; or else empty.
  std::string first_of(std::initializer_list<const char*> columns) const;

  /// A column that it lacks is NaN, or empty text.
  std::vector<double> numbers(const std::string& column) const;
  std::vector<std::string> texts(const std::string& column) const;
  double number(const std::string& column, Index at = 0) const;
  std::string text(const std::string& column, Index at = 0) const;
  StoredRows row(Index at) const { return part(at, 1); }

  /// The runs of one value, which must not come back after another. It reads only a few cells of
  /// each.
  std::vector<StoredRows> runs(const std::string& column) const;
  /// The first row with this text; or else none.
  StoredRows where(const std::string& column, std::string_view text) const;

 private:
  struct Source {
    Hdf5 group;
    std::map<std::string, Hdf5> datasets{};
  };
  StoredRows part(Index first, Index size) const;
  const Hdf5& dataset(const std::string& column) const;

  std::shared_ptr<Source> source_;
  Index first_ = 0;
  Index size_ = 0;
};

}  // namespace winnow
