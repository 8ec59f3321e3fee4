#pragma once

#include <map>
#include <memory>

#include "io/checksum.hpp"
#include "io/input/marker_table.hpp"
#include "io/log.hpp"
#include "io/output/hdf5_table.hpp"
#include "io/output/text_table.hpp"

namespace winnow {

/// How a result came about.
struct Provenance {
  std::string command;
  std::int64_t seed = 0;
  /// The command's name, and the options that affect the result, by name.
  std::map<std::string, std::string> settings;
  std::vector<InputFile> files;

  /// What must be the same to go on with earlier work: the settings, the seed and the inputs'
  /// checksums.
  std::map<std::string, std::string> identity() const;
};

/// PREFIX.h5, the report PREFIX.html and the text tables PREFIX.NAME.tsv. None replaces an earlier
/// one until all are whole.
class ResultFiles {
 public:
  /// `tables` are all that the command can write: an earlier run's is removed if this one has none.
  /// Throws an InputError if they cannot be written.
  ResultFiles(std::string prefix, std::span<const std::string_view> tables, Index threads);

  /// Throws an InputError if a result would replace one of them.
  void spare(std::span<const InputFile> inputs) const;

  const Hdf5& file() const { return *file_; }
  /// Appends to a group of the HDF5 file.
  void store(const std::string& name, const Table& table);
  /// The same, and to one of the constructor's text tables.
  void add(const std::string& name, const Table& table);
  /// A whole text table, of any name.
  void write_text(const std::string& name, const Table& table);

  /// Beside a table of markers, their text as one array: it reads a hundred times faster, and has a
  /// checksum.
  void store_text_of(const MarkerTable& markers);

  void commit(const Provenance& provenance, bool converged, double fitting_seconds, const Log& log);

 private:
  std::string table_path(const std::string& name) const;
  TextTable& text(const std::string& name);
  void store_bytes(const std::string& name, const std::vector<char>& bytes);

  std::string prefix_;
  Index threads_;
  PendingFile pending_;
  PendingFile report_;
  std::unique_ptr<Hdf5> file_;  ///< null once committed
  std::map<std::string, TextTable> texts_;
  std::map<std::string, Hdf5Table> groups_;
};

}  // namespace winnow
