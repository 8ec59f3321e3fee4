#pragma once

#include <map>

#include "io/checksum.hpp"
#include "io/output/fit_tables.hpp"
#include "io/output/hdf5_table.hpp"
#include "io/output/posterior_draws.hpp"
#include "io/output/text_table.hpp"

namespace winnow {

/// How a result came about.
struct Provenance {
  std::string command;
  std::int64_t seed = 0;
  /// The options that affect the draws, by name.
  std::map<std::string, std::string> settings;
  std::vector<InputFile> files;
};

/// PREFIX.h5 and the text tables. None replaces an earlier one until all are whole.
class FitResults {
 public:
  /// Throws an InputError if they cannot be written.
  explicit FitResults(const std::string& prefix);

  void add(const FitTables& tables);
  void commit(const Provenance& provenance, double sampling_seconds);

 private:
  /// A table in both forms.
  struct Output {
    Output(const std::string& prefix, const Hdf5& file, const std::string& name)
        : text(prefix + '.' + name + ".tsv"), stored(file, name) {}
    void append(const Table& table);

    TextTable text;
    Hdf5Table stored;
  };

  PendingFile pending_;
  Hdf5 file_;
  Output markers_;
  Output regions_;
  Output parameters_;
  Hdf5Table traits_;
  PosteriorDraws draws_;
  bool converged_ = true;
};

}  // namespace winnow
