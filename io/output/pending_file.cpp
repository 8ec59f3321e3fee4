#include "io/output/pending_file.hpp"

#include <cstring>
#include <filesystem>

#include <unistd.h>

#include "engine/error.hpp"

namespace winnow {

PendingFile::PendingFile(std::string path)
    : path_(std::move(path)), temporary_path_(path_ + ".partial") {
  std::error_code ignored;
  if (std::filesystem::is_directory(path_, ignored)) {
    throw InputError("cannot write {}: it is a folder; choose another --out", path_);
  }
  file_ = std::fopen(temporary_path_.c_str(), "wb");
  if (file_ == nullptr) {
    throw InputError("cannot write {}: {}; give an --out in a folder that exists and is writable",
                     path_, std::strerror(errno));
  }
}

PendingFile::~PendingFile() {
  std::fclose(file_);
  std::remove(temporary_path_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void PendingFile::flush() { check(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0); }

void PendingFile::commit() {
  flush();
  check(std::rename(temporary_path_.c_str(), path_.c_str()) == 0);
}

void PendingFile::check(bool succeeded) const {
  if (succeeded) return;
  throw std::runtime_error(fmt::format("cannot write {}: {}; check the disk and your quota", path_,
                                       std::strerror(errno)));
}

}  // namespace winnow
