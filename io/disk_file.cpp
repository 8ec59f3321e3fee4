#include "io/disk_file.hpp"

#include <cstring>
#include <filesystem>

#include <unistd.h>

#include "engine/error.hpp"

namespace winnow {

std::string readable_path(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw InputError("cannot read {}: {}; check the path", path, std::strerror(errno));
  if (!std::filesystem::is_regular_file(path))
    throw InputError("cannot read {}: it is a folder or a pipe; name an ordinary file", path);
  return std::filesystem::absolute(path);
}

DiskFile::DiskFile(const std::string& path)
    : path_(path),
      file_(std::fopen(readable_path(path).c_str(), "rb")),
      size_(std::filesystem::file_size(path)) {
  if (file_ == nullptr) throw std::runtime_error(path + ": " + std::strerror(errno));
}

DiskFile::DiskFile() : path_(std::filesystem::temp_directory_path() / "winnow-XXXXXX") {
  const int descriptor = mkstemp(path_.data());
  check_writing(descriptor >= 0);
  unlink(path_.c_str());
  file_ = fdopen(descriptor, "wb");
}

DiskFile::~DiskFile() { std::fclose(file_); }

void DiskFile::read(Index first, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto count = pread(fileno(file_), bytes.data(), bytes.size(), static_cast<off_t>(first));
    if (count <= 0) {
      throw InputError(
          "{}: cannot read byte {}; check the disk, and that nothing is writing to the file", path_,
          first);
    }
    first += count;
    bytes = bytes.subspan(count);
  }
}

void DiskFile::append(std::span<const std::byte> bytes) {
  check_writing(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
  size_ += bytes.size();
}

void DiskFile::flush() const { check_writing(std::fflush(file_) == 0); }

void DiskFile::check_writing(bool succeeded) const {
  if (succeeded) return;
  throw std::runtime_error(
      fmt::format("cannot write the scratch file {}: {}; set TMPDIR to a folder with room", path_,
                  std::strerror(errno)));
}

}  // namespace winnow
