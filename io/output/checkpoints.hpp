#pragma once

#include <filesystem>

#include "engine/parallel/job.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// The folder PREFIX.checkpoint, with one HDF5 file for each job. Files are replaced whole and one
/// at a time; jobs are independent, so any mixture of old and new ones resumes to the same result.
class Checkpoints {
 public:
  /// Throws an InputError if the folder holds another run's checkpoint, or a damaged one.
  /// `provenance` may be slow, and is called only if a checkpoint is read or written.
  Checkpoints(const std::string& prefix, std::function<Provenance()> provenance,
              bool discard_earlier);

  std::string folder() const { return folder_.string(); }
  bool resuming() const { return resuming_; }

  void store(const std::string& job, const Snapshot& state) const;
  /// Empty if the job has none.
  Snapshot restore(const std::string& job) const;
  void discard() const;

 private:
  std::vector<std::filesystem::path> files(std::string_view ending) const;
  void write(const Hdf5& file, const Snapshot& state) const;
  Snapshot read(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
  std::function<Provenance()> provenance_;
  bool resuming_ = false;
};

}  // namespace winnow
