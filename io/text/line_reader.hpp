#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/checksum.hpp"
#include "kernels/tile.hpp"

struct BGZF;

namespace winnow {

/// Of a file, after any decompression.
std::string first_bytes(const std::string& path, Index count);

/// The lines of a UTF-8 file, gzipped or not, that hold more than blanks, whichever way they end.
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
  /// Up to a line feed, into `unread_`. False at the end of the file.
  bool take_line();

  std::string path_;
  std::shared_ptr<BGZF> file_;
  std::string buffer_;
  Index taken_ = 0;
  Index filled_ = 0;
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
