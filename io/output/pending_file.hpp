#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "io/checksum.hpp"

namespace winnow {

/// A file that is written under a temporary name and takes its own only when whole, so that a
/// failure leaves neither half a result nor harm to an earlier one.
class PendingFile {
 public:
  /// Throws an InputError at once if the place cannot be written, or another run is at it.
  explicit PendingFile(std::string path);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& path() const { return path_; }
  /// For a library that opens the file itself.
  const std::string& temporary_path() const { return temporary_path_; }

  void write(std::string_view bytes);
  /// After the last write: meets a full disk now, if ever.
  void flush();
  /// Flushes and gives up the descriptor, of which a run may hold only so many.
  void close();
  /// Flushes, then renames.
  void commit();

 private:
  void check(bool succeeded) const;

  std::string path_;
  std::string temporary_path_;
  std::FILE* file_ = nullptr;
  bool flushed_ = false;
  bool committed_ = false;
};

/// Throws an InputError if one of the outputs is one of the inputs.
void refuse_to_replace(std::span<const InputFile> inputs, std::span<const std::string> outputs);

}  // namespace winnow
