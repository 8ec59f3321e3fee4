#pragma once

#include <memory>

#include "io/checksum.hpp"
#include "io/genotypes/call_symbols.hpp"
#include "io/input/individuals.hpp"
#include "io/input/input_options.hpp"
#include "io/input/marker_table.hpp"

namespace winnow {

/// Where a text format keeps its ids, markers and calls. The roster and the markers are whole after
/// the last row.
class CallTable {
 public:
  /// Tells the layout from the first rows, or for a ped file from its name.
  static std::unique_ptr<CallTable> open(const InputOptions& options);
  virtual ~CallTable() = default;

  /// Calls in a row.
  Index width() const { return columns_.size(); }
  /// Numbers the next row's calls; false at the end. A number that a byte cannot hold is cut.
  bool next(CallSymbols& symbols, std::span<std::uint8_t> numbers);
  /// Or moves on to the next row, whose calls are then read one by one.
  bool next();
  /// Valid until the next.
  std::string_view call(Index at);
  std::string place(Index at) const;
  std::uint64_t checksum() const { return table_.checksum(); }

  bool is_by_marker = false;
  bool is_cross = false;
  bool has_gap_alleles = false;  ///< whether "-" is an allele at every marker, as in a ped file
  Roster roster;
  /// Until the calls are read, a HapMap marker's allele is the list that it declares.
  MarkerTable markers;
  std::vector<InputFile> other_files;

 protected:
  explicit CallTable(TableReader table)
      : roster{table.path(), false, {}}, table_(std::move(table)) {}

  /// Takes in what stands beside the present row's calls.
  virtual void take_row() = 0;
  virtual void finish() {}
  /// Calls stand in all columns from this one on.
  void take_columns_from(Index first);
  double position_of(std::string_view field) const;
  /// Makes the roster from an R/qtl file's traits, one of which may be the ids.
  void take_cross_traits(std::vector<Roster::Column> traits, std::span<const Index> lines);
  /// For a file without ids: those of --samples, or else numbers.
  void name_individuals(const std::string& samples);

  TableReader table_;
  std::vector<Index> columns_;  ///< of each call's first word
  Index words_ = 1;             ///< in a call

 private:
  std::string joined_;
};

/// Null unless the table has a row for each marker.
std::unique_ptr<CallTable> table_of_markers(TableReader& table, const InputOptions& options);
std::unique_ptr<CallTable> table_of_individuals(TableReader table, const InputOptions& options);
std::unique_ptr<CallTable> open_ped(const InputOptions& options);

}  // namespace winnow
