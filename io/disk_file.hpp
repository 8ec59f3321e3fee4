#pragma once

#include <span>
#include <string>

#include "kernels/tile.hpp"

namespace winnow {

/// The absolute path, which no library takes for an address. Throws an InputError with the system's
/// reason unless it is an ordinary file that can be read.
std::string readable_path(const std::string& path);

/// Bytes that any thread can read from any place.
class DiskFile {
 public:
  explicit DiskFile(const std::string& path);
  /// An empty one without a name, in TMPDIR.
  DiskFile();
  ~DiskFile();
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;

  Index size() const { return size_; }
  void read(Index first, std::span<std::byte> bytes) const;
  void append(std::span<const std::byte> bytes);
  /// After the last append(), and before a read().
  void flush() const;

 private:
  void check_writing(bool succeeded) const;

  std::string path_;
  std::FILE* file_ = nullptr;
  Index size_ = 0;
};

}  // namespace winnow
