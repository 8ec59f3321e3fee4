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
  void flush() { file_.flush(); }
  void commit() { file_.commit(); }

 private:
  PendingFile file_;
  char separator_;
  bool has_header_ = false;
};

}  // namespace winnow
