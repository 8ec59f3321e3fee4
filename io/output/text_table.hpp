#pragma once

#include "io/output/pending_file.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// A separated file with a header, and NA for what is missing.
class TextTable {
 public:
  explicit TextTable(std::string path, char separator = '\t')
      : file_(std::move(path)), separator_(separator) {}

  /// Every table appended must have the same columns.
  void append(const Table& table);
  bool is_empty() const { return !has_header_; }
  PendingFile& file() { return file_; }
  void commit() { file_.commit(); }

 private:
  PendingFile file_;
  char separator_;
  bool has_header_ = false;
};

}  // namespace winnow
