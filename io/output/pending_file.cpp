#include "io/output/pending_file.hpp"

#include <cstring>
#include <filesystem>
#include <utility>

#include <sys/file.h>
#include <unistd.h>

#include "engine/error.hpp"

namespace winnow {

PendingFile::PendingFile(std::string path)
    : path_(std::move(path)), temporary_path_(path_ + ".partial") {
  std::error_code ignored;
  if (std::filesystem::is_directory(path_, ignored)) {
    throw InputError("cannot write {}: it is a folder; choose another --out", path_);
  }
  if (std::filesystem::path(path_).filename().string().starts_with('.')) {
    throw InputError("{} would be a hidden file; end --out with a name, as in results/run1", path_);
  }
  file_ = std::fopen(temporary_path_.c_str(), "ab");
  if (file_ == nullptr) {
    throw InputError("cannot write {}: {}; give an --out in a folder that exists and is writable",
                     path_, std::strerror(errno));
  }
  // Other failures mean a file system without locks, as on some clusters.
  if (flock(fileno(file_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    std::fclose(file_);
    throw InputError("another run is writing {}; wait for it, or choose another --out", path_);
  }
  check(ftruncate(fileno(file_), 0) == 0);
}

PendingFile::~PendingFile() {
  if (!committed_) std::remove(temporary_path_.c_str());
  if (file_ != nullptr) std::fclose(file_);
}

void PendingFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void PendingFile::flush() {
  if (!std::exchange(flushed_, true)) check(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
}

void PendingFile::close() {
  flush();
  std::fclose(std::exchange(file_, nullptr));
}

void PendingFile::commit() {
  flush();
  check(std::rename(temporary_path_.c_str(), path_.c_str()) == 0);
  committed_ = true;
}

void PendingFile::check(bool succeeded) const {
  if (succeeded) return;
  throw std::runtime_error(fmt::format("cannot write {}: {}; check the disk and your quota", path_,
                                       std::strerror(errno)));
}

void refuse_to_replace(std::span<const InputFile> inputs, std::span<const std::string> outputs) {
  for (const InputFile& input : inputs) {
    for (const std::string& output : outputs) {
      std::error_code does_not_exist;
      if (!std::filesystem::equivalent(input.path, output, does_not_exist)) continue;
      throw InputError("the result {} would replace the {} file; choose another --out", output,
                       input.role);
    }
  }
}

}  // namespace winnow
