#pragma once

#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "io/checksum.hpp"
#include "kernels/tile.hpp"

namespace winnow {

/// Throws an InputError that gives the system's reason.
std::ifstream open_for_reading(const std::string& path);

/// The lines of a UTF-8 file that hold more than blanks, whichever way they end.
class LineReader {
 public:
  explicit LineReader(std::string path);

  /// False at the end of the file.
  bool next();
  /// Valid until next().
  std::string_view text() const { return text_; }
  Index number() const { return number_; }

  const std::string& path() const { return path_; }
  /// "path:line"
  std::string place() const { return path_ + ':' + std::to_string(number_); }
  /// Of all that was read so far: each line's XXH3, seeded with that of the line before.
  std::uint64_t checksum() const { return checksum_; }

 private:
  std::string path_;
  std::ifstream file_;
  std::string buffer_;
  std::string_view unread_;
  std::string_view text_;
  Index number_ = 0;
  std::uint64_t checksum_ = 0;
};

/// Splits at runs of spaces and tabs.
void split_words(std::string_view line, std::vector<std::string_view>& words);

/// The words of a line in a list of names, which a spreadsheet may have quoted and separated.
std::vector<std::string> list_words(std::string_view line);

}  // namespace winnow
