#pragma once

#include <algorithm>

#include "engine/data/variable.hpp"
#include "io/input/individuals.hpp"
#include "io/log.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

/// A table of traits or covariates, joined to the genotyped individuals.
class SampleTable {
 public:
  /// Without a header, columns are named `stem` and a number.
  /// If it `has_visits`, an individual may have many rows.
  SampleTable(const std::string& path, std::string_view stem, const Roster& genotyped,
              MissingCodes missing, Log& log, bool has_visits = false);
  /// With visits, and all its individuals in place of the genotyped ones. Without a column named
  /// id, each row is one.
  SampleTable(const std::string& path, MissingCodes missing, Log& log);

  const Roster& roster() const { return roster_; }

  const std::string& path() const { return roster_.path; }
  std::uint64_t checksum() const { return checksum_; }
  const std::vector<std::string>& names() const { return names_; }
  bool has_row_for(Index genotyped) const { return rows_[genotyped] != unmatched; }

  /// In any letter case.
  bool has(const std::string& name) const;
  /// By its name, or else by its name in any letter case. `option` is where the user gave it.
  Index find(const std::string& name, std::string_view option) const;
  /// Whether most of its values are not numbers.
  bool is_text(Index column) const;

  /// `remedy` ends the message about a value that is no number.
  Variable numbers(Index column, std::string_view remedy) const {
    return for_genotyped(column, numbers_by_row(column, remedy));
  }
  Variable factor(Index column) const { return for_genotyped(column, factor_by_row(column)); }
  Variable numbers_by_row(Index column, std::string_view remedy) const;
  Variable factor_by_row(Index column) const;
  /// Each genotyped individual's rows, in their order.
  std::vector<std::vector<Index>> rows_of_genotyped() const;
  std::string place(Index row, Index column) const;

  /// "path:line: column 'name'", for a genotyped individual that has a row.
  std::string place_of(Index genotyped, Index column) const {
    return place(std::ranges::find(owners_, rows_[genotyped]) - owners_.begin(), column);
  }

 private:
  void refuse_rival_ids(const Roster& genotyped, const std::string& id_name) const;
  void take_own_columns(const Roster& genotyped);
  /// As GEMMA has it: no header and no ids.
  void read_in_order(TableReader& table, const Roster& genotyped);
  /// `ids` is null if each row is an individual.
  void read(TableReader& table, const IdColumns* ids, bool has_visits);
  void resolve_sentinels(Index column, std::vector<double>& values) const;
  /// Throws an InputError if an individual's rows disagree.
  Variable for_genotyped(Index column, Variable by_row) const;

  MissingCodes missing_;
  Log& log_;
  Roster roster_;
  char separator_ = 0;
  std::uint64_t checksum_ = 0;
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> cells_;  ///< by column, then row
  std::vector<Index> lines_;                     ///< by row
  std::vector<Index> owners_;                    ///< the same, in the roster
  std::vector<Index> rows_;                      ///< each genotyped individual's place there
};

}  // namespace winnow
