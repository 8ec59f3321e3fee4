#include "io/text/line_reader.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::ifstream open_for_reading(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}; check the path", path, std::strerror(errno));
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError("cannot read {}: it is a folder or a pipe; name an ordinary file", path);
  }
  return file;
}

LineReader::LineReader(std::string path) : path_(std::move(path)), file_(open_for_reading(path_)) {}

bool LineReader::next() {
  do {
    if (unread_.empty()) {
      if (!std::getline(file_, buffer_)) {
        if (file_.bad()) throw InputError("{}: reading failed; check the disk", place());
        return false;
      }
      checksum_ = winnow::checksum(std::as_bytes(std::span(buffer_)), checksum_);
      unread_ = buffer_;
      if (number_ == 0 && unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
    }
    text_ = unread_.substr(0, unread_.find('\r'));
    unread_.remove_prefix(std::min(text_.size() + 1, unread_.size()));
    ++number_;
  } while (trim(text_).empty());
  if (text_.find('\0') != std::string_view::npos) {
    throw InputError(
        "{}: this is not plain text, but perhaps UTF-16, compressed or a workbook; save it as "
        "UTF-8 text, such as \"CSV UTF-8\"",
        place());
  }
  return true;
}

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (line = trim(line); !line.empty(); line = trim(line.substr(words.back().size()))) {
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_blank));
  }
}

std::vector<std::string> list_words(std::string_view line) {
  std::string text(line);
  std::ranges::replace_if(
      text, [](char byte) { return byte == ',' || byte == ';' || byte == '"'; }, ' ');
  std::vector<std::string_view> words;
  split_words(text, words);
  return {words.begin(), words.end()};
}

}  // namespace winnow
