#pragma once

#include "engine/data/variable.hpp"
#include "io/input/individuals.hpp"
#include "io/log.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

/// A table of traits or covariates, joined to the genotyped individuals.
class SampleTable {
 public:
  /// Without a header, columns are named `stem` and a number.
  SampleTable(const std::string& path, std::string_view stem, const Roster& genotyped,
              MissingCodes missing, Log& log);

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
  Variable numbers(Index column, std::string_view remedy) const;
  Variable factor(Index column) const;

  /// "path:line: column 'name'", for a genotyped individual that has a row.
  std::string place_of(Index genotyped, Index column) const {
    return place(rows_[genotyped], column);
  }

 private:
  void refuse_rival_ids(const Roster& genotyped, const std::string& id_name) const;
  std::string place(Index row, Index column) const;
  void resolve_sentinels(Index column, std::vector<double>& values) const;
  Variable for_genotyped(Index column, const std::vector<double>& by_row) const;

  MissingCodes missing_;
  Log& log_;
  Roster roster_;
  char separator_;
  std::uint64_t checksum_;
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> cells_;  ///< by column, then row
  std::vector<Index> rows_;                      ///< of each genotyped individual
};

}  // namespace winnow
