#include "io/log.hpp"

#include <cstring>

#include "engine/error.hpp"

namespace winnow {

void Log::open(const std::string& path, bool append) {
  if (!speaks_) return;
  file_.open(path, append ? std::ios::app : std::ios::trunc);
  if (!(file_ << text_ << std::flush)) {
    throw InputError("cannot write {}: {}; choose another --out", path, std::strerror(errno));
  }
}

void Log::error(std::string_view message) {
  if (speaks_) write(stderr, fmt::format("winnow: error: {}", message));
}

void Log::write(std::FILE* terminal, std::string text) {
  text += '\n';
  std::fputs(text.c_str(), terminal);
  std::fflush(terminal);
  if (file_.is_open()) file_ << text << std::flush;
  text_ += text;
}

}  // namespace winnow
