#include "io/text/line_reader.hpp"

#include <algorithm>

#include <htslib/bgzf.h>
#include <htslib/hts_log.h>

#include "engine/error.hpp"
#include "io/disk_file.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index longest_line = Index{1} << 29;

[[noreturn]] void refuse_damaged(const std::string& place) {
  throw InputError("{}: the file is truncated or damaged; copy or compress it again", place);
}

std::shared_ptr<BGZF> open_stream(const std::string& path) {
  hts_set_log_level(HTS_LOG_OFF);
  BGZF* opened = bgzf_open(readable_path(path).c_str(), "r");
  if (opened == nullptr) refuse_damaged(path);
  std::shared_ptr<BGZF> file(opened, bgzf_close);
  if (file->is_compressed != 0 && file->is_gzip == 0 && bgzf_check_EOF(opened) == 0)
    refuse_damaged(path);
  return file;
}

}  // namespace

std::string first_bytes(const std::string& path, Index count) {
  std::string bytes(count, 0);
  bytes.resize(std::max<ssize_t>(bgzf_read(open_stream(path).get(), bytes.data(), count), 0));
  return bytes;
}

LineReader::LineReader(std::string path) : path_(std::move(path)), file_(open_stream(path_)) {}

bool LineReader::take_line() {
  constexpr Index chunk = Index{1} << 16;
  for (Index searched = 0;;) {
    const std::string_view held(buffer_.data() + taken_, filled_ - taken_);
    const Index end = held.find('\n', searched);
    if (end != std::string_view::npos || !file_) {
      unread_ = held.substr(0, end);
      taken_ += std::min(unread_.size() + 1, held.size());
      return !held.empty();
    }
    searched = held.size();
    if (searched > longest_line)
      throw InputError(
          "{}: the next line is longer than the limit of 512 MB; convert the file to PLINK's bed",
          place());
    if (taken_ > 0) std::ranges::copy(held, buffer_.begin());
    buffer_.resize(std::max(buffer_.size(), searched + chunk));
    const ssize_t count = bgzf_read(file_.get(), &buffer_[searched], chunk);
    if (count < 0) refuse_damaged(place());
    if (count == 0) file_.reset();
    taken_ = 0;
    filled_ = searched + count;
  }
}

bool LineReader::next() {
  do {
    if (unread_.empty()) {
      if (!take_line()) return false;
      checksum_ = winnow::checksum(std::as_bytes(std::span(unread_)), checksum_);
      if (number_ == 0 && unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
    }
    text_ = unread_.substr(0, unread_.find('\r'));
    unread_.remove_prefix(std::min(text_.size() + 1, unread_.size()));
    ++number_;
  } while (trim(text_).empty());
  if (text_.contains('\0')) {
    throw InputError(
        "{}: this is not plain text, but perhaps UTF-16, a zip file or a workbook; save it as "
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
