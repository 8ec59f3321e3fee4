#pragma once

#include <functional>

#include "engine/parallel/job.hpp"
#include "io/log.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// The outcomes of replicates, in the group /replicates of a result. A later run with the same
/// --out takes them over if it differs only in how many it wants, or in the levels at which it
/// judges them.
class ReplicateArchive {
 public:
  /// `provenance` may be slow, and is called only if there are replicates.
  ReplicateArchive(const std::string& prefix, std::function<Provenance()> provenance,
                   bool ignores_earlier, const ResultFiles& files, Log& log);

  void store(const std::string& job, const Snapshot& outcomes);
  /// Empty if the earlier result has none, is another analysis, or cannot be read.
  Snapshot recall(const std::string& job);

 private:
  std::string identity() const;

  std::string earlier_path_;
  std::function<Provenance()> provenance_;
  const ResultFiles& files_;
  Log& log_;
  bool has_recalled_ = false;
  bool has_stored_ = false;
};

}  // namespace winnow
