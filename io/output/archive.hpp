#pragma once

#include <functional>

#include "engine/parallel/job.hpp"
#include "io/log.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// Finished work, in a group of the result. A later run with the same --out takes it over if it
/// differs only in how much it wants, or in the levels at which it judges.
class Archive {
 public:
  enum class Kind { replicates, chains };

  /// `earlier_path` may be empty. `provenance` may be slow, and is called only if there is such
  /// work.
  Archive(Kind kind, std::string earlier_path, std::function<Provenance()> provenance,
          const ResultFiles& files, Log& log);

  void store(const std::string& job, const Snapshot& state, Index steps = 0);
  /// Empty if the earlier result has none, went further, is another analysis, or cannot be read.
  Snapshot recall(const std::string& job, Index most_steps = 0);

 private:
  const char* name() const { return kind_ == Kind::chains ? "chains" : "replicates"; }
  std::string identity() const;

  Kind kind_;
  std::string earlier_path_;
  std::function<Provenance()> provenance_;
  const ResultFiles& files_;
  Log& log_;
  bool has_recalled_ = false;
  bool has_stored_ = false;
};

}  // namespace winnow
